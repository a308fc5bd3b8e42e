#include "shadow/check/look_ahead.h"

#include <algorithm>

#include "shadow/check/replay_launch.h"

namespace clshadow {
namespace {

constexpr uint64_t kLargestInBatch = uint64_t{128} << 10;
// The pause between two replays is a hundredth of this.
constexpr Seconds kLongestAlone{20e-3};

Job job_for(const Capture& capture, KernelRecord& kernel) {
  Job job{.launch = capture.launch, .expected = capture.outcome.after};
  job.launch.program = kernel.program();
  return job;
}

}  // namespace

void LookAhead::note_replay(const Subject& subject, const DriverSpec& shadow,
                            KernelRecord& kernel) {
  const bool may_go_ahead =
      kernel.model->syntax() && !may_print(subject) && !subject.launch().has_variables() &&
      subject.shadow.time < kLongestAlone && subject.shadow.outcome.completed() &&
      subject.shadow_memory() == subject.primary_memory() && has_output_memory(subject) &&
      subject.reference.driver == shadow;
  kernel.range_to_send_ahead = may_go_ahead ? std::optional(subject.launch().range) : std::nullopt;
  kernel.time_as_given = kernel.time_ahead = subject.shadow.time;
}

void LookAhead::add_small(const Capture& capture, KernelRecord& kernel) {
  constexpr Seconds kLongestInBatch{1e-3};
  if (kernel.time_as_given >= kLongestInBatch) return;
  Entry& entry = entries_[&capture] = {.key = result_key(capture)};
  if (!agreed_.has(entry.key)) entry.job = batches_.add(job_for(capture, kernel));
}

// False if the launch has yet to be replayed.
bool LookAhead::add_large(const Capture& capture, const std::shared_ptr<KernelRecord>& kernel) {
  if (settings_.mode != Mode::full || last_held_back_ || kernel->has_failed_ahead ||
      kernel->has_gone_wrong || kernel->range_to_send_ahead != capture.launch.range)
    return false;
  const std::optional<Range> range = kernel->rows.chosen_range(capture.launch);
  if (!range) return false;
  const ResultKey key = result_key(capture);
  const auto is_same = [&](const auto& earlier) { return earlier.second.key == key; };
  const bool is_repeat = key && (agreed_.has(key) || std::ranges::any_of(entries_, is_same));
  Entry& entry = entries_[&capture] = {.key = key, .kernel = kernel};
  if (is_repeat) return true;
  Job job = job_for(capture, *kernel);
  job.launch.range = *range;
  entry.job = batches_.add_alone(std::move(job), kernel->time_ahead);
  return true;
}

void LookAhead::add(const std::vector<Coming>& launches) {
  const bool is_stream = launches.size() + entries_.size() >= 2;
  for (const auto& [capture, kernel] : launches) {
    const Launch& launch = capture->launch;
    const KernelFacts* facts = kernel ? &kernel->model->facts() : nullptr;
    const bool is_plain =
        kernel && kernel->range_to_send_ahead && !kernel->is_refuted &&
        capture->outcome.completed() && !launch.has_addresses() &&
        !has_unknown_handle(launch, *facts) &&
        (launch.range.local_size != LocalSize::unknown || !facts->depends_on_local_size());
    if (launch.bytes() > kLargestInBatch) {
      if (!is_plain || !add_large(*capture, kernel)) last_held_back_ = capture;
    } else if (is_plain && is_stream) {
      add_small(*capture, *kernel);
    }
  }
  batches_.start_rest();
}

Foresight LookAhead::take(const Capture& capture) {
  // A later capture may get the same address.
  if (last_held_back_ == &capture) last_held_back_ = nullptr;
  const auto known = entries_.extract(&capture);
  if (!known) return {};
  const auto& [key, job, kernel] = known.mapped();
  if (job == 0) return {key};
  const bool has_agreed = batches_.has_agreed(job);
  if (!kernel) return {key, has_agreed};
  // It may have run in rows, which no longer count once an earlier launch has differed.
  kernel->has_failed_ahead |= !has_agreed || kernel->has_gone_wrong;
  if (kernel->has_failed_ahead) return {key};
  kernel->time_ahead = batches_.time_of_last();
  if (kernel->time_ahead >= kLongestAlone) kernel->range_to_send_ahead.reset();
  return {key, true, std::max(kernel->time_as_given, kernel->time_ahead)};
}

}  // namespace clshadow
