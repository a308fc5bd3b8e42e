#include "shadow/check/slicer.h"

#include <algorithm>

#include "shadow/judge/judge.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

constexpr uint64_t kFirstSliceItems = 1 << 14;

// The primary's memory where the slice wrote, and the memory before everywhere else.
Memory primary_within_slice(const Subject& slice) {
  Memory masked = slice.shadow_memory();
  const Comparison exact{slice.comparison.views, {}};
  const Mismatch written = exact.compare(memory_before(slice.launch()), slice.shadow_memory());
  const Mismatch differing = exact.among(written, slice.primary_memory(), slice.shadow_memory());
  for (size_t i = 0; i < differing.by_view.size(); ++i) {
    const View& view = exact.views[i];
    if (differing.by_view[i].empty()) continue;
    std::string bytes(masked[view.allocation].view());
    for (const Value& value : differing.by_view[i])
      view.bytes(slice.primary_memory())
          .copy(&bytes[view.offset + value.offset], scalar_size(view.slot(value).scalar),
                value.offset);
    masked[view.allocation] = Blob(std::move(bytes));
  }
  return masked;
}

}  // namespace

bool can_be_sliced(const Subject& subject, const KernelRecord& kernel) {
  return kernel.sliceable && kernel.model->syntax() && !kernel.model->facts().has_atomics &&
         !subject.lacks_local_size() && has_uniform_groups(subject.launch().range) &&
         volume(subject.launch().range.global) >= 2 * kFirstSliceItems;
}

bool replay_if_quick(Subject& subject, KernelRecord& kernel, const Runner& runner) {
  const std::string shape = shape_key(subject.launch());
  Executor* shadow = runner.drivers.open(subject.reference.driver);
  if (!shadow || kernel.needs_slices.contains(shape)) return false;
  const Settings& settings = runner.settings;
  // The first run includes some of the compiling.
  const Seconds patience = std::min(2 * settings.slice_above, settings.timeout);
  RunResult result = shadow->run({.launch = subject.with(subject.reference.program),
                                  .expected = subject.primary_memory(),
                                  .patience = patience.count()},
                                 settings.timeout);
  const bool timed_out = result.outcome.status == Outcome::Status::timed_out;
  if (timed_out || (kernel.checks > 0 && result.time > settings.slice_above))
    kernel.needs_slices.insert(shape);
  if (result.outcome.completed()) subject.shadow = std::move(result);
  return !timed_out;
}

std::optional<SliceCheck> check_slice(const Subject& subject, KernelRecord& kernel,
                                      const Runner& runner) {
  const Range whole = with_groups(subject.launch().range);
  const uint64_t total = volume(whole.groups());
  if (kernel.slice_groups == 0)
    kernel.slice_groups = std::max<uint64_t>(kFirstSliceItems / volume(whole.local), 1);

  if (kernel.slice_groups * 2 > total) return std::nullopt;
  const uint64_t earlier = kernel.slices++;

  // Faults favour the edges, so the second slice is the end of the launch.
  const uint64_t start = earlier == 1 ? total - std::min(kernel.slice_groups, whole.groups()[0])
                                      : kernel.slice_cursor % total;
  const Box box = box_from(start, kernel.slice_groups, whole.groups());
  if (earlier != 1) kernel.slice_cursor = start + volume(box.count);
  Subject slice = subject;
  Launch launch = subject.with(with_prelude(*subject.reference.program, slice_prelude(whole)));
  launch.range = range_of(box, whole);
  slice.shadow = runner.on_shadow(subject, launch);
  if (slice.shadow.outcome.status == Outcome::Status::timed_out) kernel.slice_groups /= 16;
  if (!slice.shadow.outcome.completed() || !slice.shadow.overruns.empty()) return std::nullopt;
  // The first runs include compiling.
  if (earlier > 1) {
    const double fitting =
        static_cast<double>(volume(box.count)) *
        (runner.settings.slice_above / 4 / std::max(slice.shadow.time, Seconds(1e-5)));
    kernel.slice_groups =
        std::clamp<uint64_t>(static_cast<uint64_t>(fitting), 1, 4 * kernel.slice_groups);
  }
  // A slice that changed nothing has shown nothing, unless the whole launch changed nothing.
  const Memory before = memory_before(launch);
  if (slice.shadow_memory() == before && subject.primary_memory() != before) return std::nullopt;

  slice.box = box;
  SliceCheck check{volume(box.count), false, subject.capture};
  check.alone.outcome.after = primary_within_slice(slice);
  check.agrees = judge(slice, check.alone.outcome.after, runner).agrees();
  if (check.agrees) return check;
  kernel.sliceable = false;
  check.alone.launch.program = with_prelude(*subject.launch().program, slice_prelude(whole));
  check.alone.launch.range = launch.range;
  return check;
}

std::optional<SliceCheck> check_slow_launch(const Subject& subject, KernelRecord& kernel,
                                            const Runner& runner) {
  constexpr uint64_t kFirstShare = 16;
  constexpr int kAttempts = 3;
  const KernelFacts& facts = kernel.model->facts();
  if (!kernel.model->syntax() || subject.lacks_local_size() ||
      !subject.capture.outcome.completed() || subject.launch().has_variables() ||
      kernel.defeats_slices || !has_uniform_groups(subject.launch().range))
    return std::nullopt;
  const uint64_t share =
      std::max<uint64_t>(volume(with_groups(subject.launch().range).groups()) / kFirstShare, 1);
  if (kernel.slice_groups == 0 || kernel.slice_groups > share) kernel.slice_groups = share;
  for (int i = 0; i < kAttempts && kernel.slice_groups > 0; ++i) {
    const uint64_t tried = kernel.slice_groups;
    std::optional<SliceCheck> check = check_slice(subject, kernel, runner);
    // Groups that meet through atomics do not give the same alone.
    if (check && (check->agrees || !facts.has_atomics)) return check;
    if (kernel.slice_groups >= tried) return std::nullopt;
  }
  kernel.defeats_slices = true;
  return std::nullopt;
}

}  // namespace clshadow
