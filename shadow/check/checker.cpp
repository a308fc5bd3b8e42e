#include "shadow/check/checker.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/check/slicer.h"
#include "shadow/diagnose/first_look.h"
#include "shadow/model/text.h"
#include "shadow/replay/local_size.h"
#include "shadow/replay/replay.h"
#include "shadow/source/portable.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

using Status = Outcome::Status;
using Symptom = Evidence::Symptom;

constexpr size_t kMostRecords = 1024;
constexpr size_t kMostRemembered = 4096;
constexpr uint64_t kLargestInBatch = uint64_t{128} << 10;
constexpr uint64_t kLargestRemembered = uint64_t{4} << 20;

std::string record_key(const Launch& launch) {
  return cat(launch.program->digest, launch.kernel, '/', launch.primary->name);
}

std::string shape_key(const Launch& launch) {
  return encode(std::array{launch.range.global, launch.range.local});
}

std::string memory_digest(const Blob& memory) {
  return join(in_pieces(memory.size(), 1,
                        [&](size_t from, size_t to) {
                          return digest_of(memory.view().substr(from, to - from));
                        }),
              "");
}

// Most launches change the start of some buffer, which saves reading their inputs through.
bool is_unchanged(const Memory& before, const Memory& after) {
  const auto start = [](const Blob& memory) { return memory.view().substr(0, 4096); };
  return std::ranges::equal(before, after, {}, start, start) &&
         std::ranges::equal(before, after, equal_in_parallel, &Blob::view, &Blob::view);
}

// Empty for a launch that is not worth remembering. A large one is if it changed nothing, which
// shows that it repeats an earlier one, as in a benchmark's loop.
std::string launch_digest(const Capture& capture) {
  const Launch& launch = capture.launch;
  if (!capture.outcome.completed()) return {};
  const bool is_large = launch.bytes() > kLargestRemembered;
  const Memory& after = capture.outcome.after;
  if (is_large && !is_unchanged(memory_before(launch), after)) return {};
  std::string facts = record_key(launch);
  Writer{facts}(launch.range, launch.arguments);
  for (size_t i = 0; i < launch.allocations.size(); ++i)
    Writer{facts}(launch.allocations[i].image, memory_digest(after[i]),
                  is_large ? std::string() : memory_digest(launch.allocations[i].before));
  return digest_of(facts);
}

// A handle that the layer did not know would be a wild pointer in the executor.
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

Skip reason_for_refusal(const RunResult& result) {
  if (result.group_size_refused) return Skip::group_size;
  if (result.outcome.status == Status::unavailable) return Skip::no_shadow;
  return result.outcome.status == Status::build_failed ? Skip::shadow_build_failed
                                                       : Skip::shadow_feature;
}

}  // namespace

Checker::Checker(const Settings& settings, Results& results, Drivers::Launches launches)
    : settings_(settings),
      results_(results),
      drivers_(settings, launches),
      diagnoser_(settings, results, launches) {}

void Checker::warm_up() {
  if (settings_.mode != Mode::capture) drivers_.shadow();
}

void Checker::finish() {
  diagnoser_.finish();
  limit_build_cache(settings_.build_cache_limit);
}

bool Checker::has_checked(const Launch& launch) const {
  return kernels_.contains(record_key(launch));
}

std::shared_ptr<KernelRecord> Checker::record_of(const Launch& launch, Executor& shadow) {
  const std::string key = record_key(launch);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  if (kernels_.size() >= kMostRecords) kernels_.clear();
  const auto model = std::make_shared<KernelModel>(launch, *shadow.device());
  return kernels_[key] =
             std::make_shared<KernelRecord>(model, Reference{shadow.spec(), model->portable()});
}

Seconds Checker::check(const Capture& capture) {
  const Launch& launch = capture.launch;
  const Clock::time_point start = Clock::now();
  Executor* shadow = settings_.mode == Mode::capture ? nullptr : drivers_.shadow();
  if (std::exchange(last_primary_, launch.primary) != launch.primary)
    results_.note_devices(*launch.primary, shadow ? shadow->device() : nullptr);
  std::optional<Conclusion> conclusion;
  Seconds time{};
  try {
    if (settings_.mode == Mode::capture) {
      conclusion = skipped(results_.save(capture) ? Skip::captured : Skip::capture_failed);
    } else if (!shadow) {
      results_.note("shadow", drivers_.shadow_problem(), true);
      conclusion = skipped(Skip::no_shadow);
    } else {
      const auto kernel = record_of(launch, *shadow);
      conclusion = examine(capture, kernel);
      // The lesser of two in a row leaves out a build.
      time = std::min(since(start), std::exchange(kernel->last_check_time, since(start)));
      if (kernel->checks++ == 0) kernel->last_check_time = time;
    }
  } catch (const std::exception& error) {
    results_.note("internal", cat("could not check kernel `", launch.kernel, "`: ", error.what()),
                  true);
    conclusion = skipped(Skip::internal_error);
  }
  if (conclusion) results_.count(launch.kernel, *conclusion);
  return time;
}

std::optional<Conclusion> Checker::examine(const Capture& capture,
                                           const std::shared_ptr<KernelRecord>& kernel) {
  const Launch& launch = capture.launch;
  const KernelFacts& facts = kernel->model->facts();
  if (facts.obstacle) return skipped(*facts.obstacle);
  if (has_unknown_handle(launch, facts)) return skipped(Skip::unknown_memory);
  if (kernel->too_slow.contains(shape_key(launch))) return skipped(Skip::shadow_timeout);

  Subject subject{kernel->model, capture, kernel->model->comparison(launch, settings_.rules),
                  kernel->reference()};
  for (const View& view : subject.comparison.views)
    if (view.rule) results_.note_rule(*view.rule);
  const bool audit = settings_.mode == Mode::deep &&
                     kernel->audits[shape_key(launch)]++ < settings_.audit_launches;

  const auto known = digests_ahead_.extract(&capture);
  const std::string digest = known ? known.mapped() : launch_digest(capture);
  if (!audit && matched_.contains(digest))
    return Conclusion{.partial = subject.comparison.is_partial()};

  const Runner runner(drivers_, settings_, 2 * settings_.timeout);
  resolve_local_size(subject, *kernel, runner);
  if (settings_.mode == Mode::field && capture.outcome.completed()) {
    if (const auto groups = check_slice(subject, *kernel, runner)) {
      results_.note_slice(volume(with_groups(subject.launch().range).groups()), *groups);
      return Conclusion{.partial = true};
    }
  }
  if (const auto refusal = replay(subject, *kernel)) return skipped(*refusal);
  kernel->suits_batches = kernel->model->syntax() && subject.shadow.time < Seconds(1e-3) &&
                          subject.shadow.outcome.completed() &&
                          subject.shadow_memory() == subject.primary_memory() &&
                          subject.reference.driver == drivers_.shadow()->spec();
  if (subject.shadow.outcome.status == Status::timed_out)
    kernel->too_slow.insert(shape_key(launch));
  auto conclusion =
      conclude(std::move(subject), kernel, Runner(drivers_, settings_, settings_.timeout), audit);
  if (conclusion && !digest.empty()) remember_match(digest);
  return conclusion;
}

void Checker::remember_match(std::string digest) {
  if (matched_.size() >= kMostRemembered) matched_.clear();
  matched_.insert(std::move(digest));
}

void Checker::look_ahead(const std::vector<const Capture*>& captures) {
  digests_ahead_.clear();
  if (captures.size() < 2 || settings_.mode == Mode::field) return;
  JobBatch batch;
  std::vector<std::string> digests;
  for (const Capture* capture : captures) {
    const Launch& launch = capture->launch;
    const auto known = kernels_.find(record_key(launch));
    if (known == kernels_.end() || !known->second->suits_batches || !capture->outcome.completed() ||
        launch.bytes() > kLargestInBatch)
      continue;
    const KernelFacts& facts = known->second->model->facts();
    std::string digest = digests_ahead_[capture] = launch_digest(*capture);
    if (matched_.contains(digest) || has_unknown_handle(launch, facts) ||
        (launch.range.local_size == LocalSize::unknown && facts.depends_on_local_size()))
      continue;
    batch.jobs.push_back({.launch = launch, .expected = capture->outcome.after});
    batch.jobs.back().launch.program = known->second->reference().program;
    digests.push_back(std::move(digest));
  }
  if (batch.jobs.size() < 2) return;
  const std::vector<uint8_t> as_expected =
      drivers_.shadow()->run_batch(batch, settings_.timeout / 10);
  for (size_t i = 0; i < std::min(as_expected.size(), digests.size()); ++i)
    if (as_expected[i]) remember_match(std::move(digests[i]));
}

void Checker::resolve_local_size(Subject& subject, KernelRecord& kernel, const Runner& runner) {
  Range& range = subject.capture.launch.range;
  if (range.local_size != LocalSize::unknown ||
      (kernel.model->syntax() && !kernel.model->facts().depends_on_local_size()))
    return;
  const auto [known, is_new] = kernel.probed_local_sizes.try_emplace(shape_key(subject.launch()));
  if (is_new) known->second = probe_local_size(subject, runner);
  if (const std::optional<Triple>& size = known->second) {
    range.local = *size;
    range.local_size = LocalSize::probed;
  }
}

std::optional<Skip> Checker::replay(Subject& subject, KernelRecord& kernel) {
  const Reference first = subject.reference;
  if (clshadow::replay(subject, drivers_, settings_.timeout)) {
    if (subject.reference == first) return std::nullopt;
    kernel.prefer(subject.reference);
    results_.note_devices(*subject.launch().primary,
                          drivers_.open(subject.reference.driver)->device());
    return std::nullopt;
  }
  results_.note("refused " + subject.launch().kernel,
                cat("kernel `", subject.launch().kernel, "`, launch ", subject.launch().number,
                    ", is not checked: the shadow ", describe(subject.shadow.outcome)));
  return reason_for_refusal(subject.shadow);
}

// Whether a*b+c is fused is the commonest difference between devices. Where the primary does not
// fuse, a shadow that does not either matches at once from then on.
void Checker::try_unfused(Subject& subject, KernelRecord& kernel) {
  if (!kernel.model->syntax() || !kernel.model->facts().computes_with_floats ||
      kernel.checks == 0 || kernel.tried_unfused)
    return;
  const size_t differing =
      subject.comparison.compare(subject.primary_memory(), subject.shadow_memory()).count();
  if (differing == 0) return;
  kernel.tried_unfused = true;
  const Reference unfused{subject.reference.driver, with_prelude(*subject.reference.program,
                                                                 "#pragma OPENCL FP_CONTRACT OFF")};
  RunResult result = run_reference(subject, unfused, drivers_, settings_.timeout);
  if (!result.outcome.completed() ||
      subject.comparison.compare(subject.primary_memory(), result.outcome.after).count() >=
          differing)
    return;
  subject.shadow = std::move(result);
  kernel.prefer(subject.reference = unfused);
}

bool Checker::adopt_other_version(const Subject& subject, KernelRecord& kernel,
                                  const Runner& runner) {
  if (std::exchange(kernel.tried_other_version, true)) return false;
  const std::optional<Subject> other = replay_in_other_version(subject, runner);
  if (!other || judge(*other, other->primary_memory(), runner).differs()) return false;
  const auto record = std::make_shared<KernelRecord>(other->model, other->reference);
  record->tried_other_version = true;
  kernels_[record_key(subject.launch())] = record;
  return true;
}

std::optional<Conclusion> Checker::conclude(Subject subject,
                                            const std::shared_ptr<KernelRecord>& kernel,
                                            const Runner& runner, bool audit) {
  if (subject.capture.outcome.completed() && subject.shadow.outcome.completed())
    try_unfused(subject, *kernel);
  FirstLook look =
      take_first_look(subject, runner, kernel->has_finding ? Effort::brief : Effort::full);
  if (look.evidence.symptom == Symptom::outputs_differ && look.evidence.undecided == Doubt::none &&
      adopt_other_version(subject, *kernel, runner))
    return examine(subject.capture, kernels_.at(record_key(subject.launch())));
  const bool went_wrong =
      look.evidence.symptom != Symptom::none || !subject.shadow.overruns.empty();
  if (!went_wrong && !audit) return Conclusion{.partial = subject.comparison.is_partial()};
  if (!look.obstacle.empty())
    results_.note("variation " + subject.launch().kernel,
                  cat("the valid variation of kernel `", subject.launch().kernel,
                      "` could not be measured: ", look.obstacle));
  // A faulty kernel may have damaged the shadow's process.
  if (went_wrong && !std::exchange(kernel->has_gone_wrong, true)) drivers_.stop_all();
  diagnoser_.submit({std::move(subject), kernel, std::move(look.evidence)});
  return std::nullopt;
}

}  // namespace clshadow
