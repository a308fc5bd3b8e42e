#include "shadow/check/replay_launch.h"

#include "shadow/replay/local_size.h"
#include "shadow/replay/replay.h"
#include "shadow/source/instrument/local_results.h"

namespace clshadow {
namespace {

// Measuring rounding can take a hundred times as long as a plain run. A driver may have finished
// compiling in the first run, so only a second one shows that a short run is long enough.
bool is_slow_to_measure(const Subject& subject, const Runner& runner) {
  constexpr Seconds kWorthABuild{0.02};
  return subject.shadow.time > Seconds(1) ||
         (subject.shadow.time > kWorthABuild &&
          runner.on_shadow(subject, subject.with(subject.reference.program)).time > kWorthABuild);
}

// Whether a*b+c is fused is the commonest difference between devices. Where the primary does not
// fuse, a shadow that does not either matches at once from then on.
bool stop_fusing_if_nearer(Subject& subject, KernelRecord& kernel, const Runner& runner,
                           bool only_if_slow) {
  if (!subject.capture.outcome.completed() || !subject.shadow.outcome.completed() ||
      !kernel.model->syntax() || !kernel.model->facts().computes_with_floats ||
      kernel.tried_unfused)
    return false;
  const auto differing = [&](const Memory& memory) {
    return subject.comparison.compare(subject.primary_memory(), memory).count();
  };
  const size_t when_fused = differing(subject.shadow_memory());
  if (when_fused == 0 || (only_if_slow && !is_slow_to_measure(subject, runner))) return false;
  kernel.tried_unfused = true;
  const Reference unfused{subject.reference.driver, with_prelude(*subject.reference.program,
                                                                 "#pragma OPENCL FP_CONTRACT OFF")};
  RunResult result = run_reference(subject, unfused, runner.drivers, runner.settings.timeout);
  if (!result.outcome.completed() || differing(result.outcome.after) >= when_fused) return false;
  subject.shadow = std::move(result);
  kernel.prefer(subject.reference = unfused);
  return true;
}

}  // namespace

bool has_unknown_handle(const Launch& launch, const KernelFacts& facts) {
  using Shape = TypeFacts::Shape;
  for (size_t i = 0; i < facts.parameters.size(); ++i) {
    const Shape shape = facts.parameters[i].shape;
    if ((shape == Shape::pointer || shape == Shape::image || shape == Shape::sampler) &&
        launch.arguments[i].value.find_first_not_of('\0') != std::string::npos)
      return true;
  }
  return false;
}

Subject with_local_size(Subject subject, KernelRecord& kernel, const Runner& runner) {
  Range& range = subject.capture.launch.range;
  if (range.local_size != LocalSize::unknown ||
      (kernel.model->syntax() && !kernel.model->facts().depends_on_local_size()))
    return subject;
  const auto [known, is_new] = kernel.probed_local_sizes.try_emplace(shape_key(subject.launch()));
  if (is_new) known->second = probe_local_size(subject, runner);
  if (const std::optional<Triple>& size = known->second) {
    range.local = *size;
    range.local_size = LocalSize::probed;
  }
  return subject;
}

Observed observe_with_nearest_fusing(Subject subject, KernelRecord& kernel, const Runner& runner) {
  const Effort effort = kernel.has_finding ? Effort::brief : Effort::full;
  stop_fusing_if_nearer(subject, kernel, runner, kernel.checks == 0);
  Observed observed = observe(std::move(subject), runner, effort);
  const Observation& seen = observed.observation;
  if ((seen.doubt != Doubt::not_measured && !seen.is_unmeasured) ||
      !stop_fusing_if_nearer(observed.subject, kernel, runner, false))
    return observed;
  // These were found against the other build.
  observed.subject.wrong = {};
  observed.subject.misprinted.clear();
  observed.subject.primary_printed.reset();
  return observe(std::move(observed.subject), runner, effort);
}

std::optional<Observed> observe_in_other_version(const Observed& observed, KernelRecord& kernel,
                                                 const Runner& runner) {
  const auto is_wrong = [](const Observation& seen) {
    return seen.symptom == Symptom::outputs_differ && seen.doubt == Doubt::none;
  };
  if (!is_wrong(observed.observation) || std::exchange(kernel.tried_other_version, true))
    return std::nullopt;
  std::optional<Subject> other = replay_in_other_version(observed.subject, runner);
  if (!other) return std::nullopt;
  Observed again = observe(std::move(*other), runner, Effort::full);
  return is_wrong(again.observation) ? std::nullopt : std::optional(std::move(again));
}

std::optional<Capture> rerun_for_local_memory(const Subject& subject, const Runner& runner) {
  const Syntax* syntax = subject.lacks_local_size() ? nullptr : subject.model->probeable();
  const std::optional<Launch> launch =
      syntax ? with_local_results(*syntax, subject.launch()) : std::nullopt;
  // The shadow goes first, in case the kernel does not end.
  if (!launch || !runner.on_shadow(subject, *launch).outcome.completed()) return std::nullopt;
  Capture capture{subject.capture.process, *launch, runner.on_primary(subject, *launch).outcome};
  return capture.outcome.completed() ? std::optional(std::move(capture)) : std::nullopt;
}

}  // namespace clshadow
