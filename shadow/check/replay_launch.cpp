#include "shadow/check/replay_launch.h"

#include "shadow/replay/local_size.h"
#include "shadow/replay/replay.h"
#include "shadow/source/instrument/local_results.h"

namespace clshadow {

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

// Whether a*b+c is fused is the commonest difference between devices. Where the primary does not
// fuse, a shadow that does not either matches at once from then on.
Subject with_nearest_fusing(Subject subject, KernelRecord& kernel, const Runner& runner) {
  // Another build pays off if the kernel comes again, or if measuring its rounding would be slow.
  const bool is_worth_a_build = kernel.checks > 0 || subject.shadow.time > Seconds(1);
  if (!subject.capture.outcome.completed() || !subject.shadow.outcome.completed() ||
      !kernel.model->syntax() || !kernel.model->facts().computes_with_floats || !is_worth_a_build ||
      kernel.tried_unfused)
    return subject;
  const auto differing = [&](const Memory& memory) {
    return subject.comparison.compare(subject.primary_memory(), memory).count();
  };
  const size_t when_fused = differing(subject.shadow_memory());
  if (when_fused == 0) return subject;
  kernel.tried_unfused = true;
  const Reference unfused{subject.reference.driver, with_prelude(*subject.reference.program,
                                                                 "#pragma OPENCL FP_CONTRACT OFF")};
  RunResult result = run_reference(subject, unfused, runner.drivers, runner.settings.timeout);
  if (!result.outcome.completed() || differing(result.outcome.after) >= when_fused) return subject;
  subject.shadow = std::move(result);
  kernel.prefer(subject.reference = unfused);
  return subject;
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
