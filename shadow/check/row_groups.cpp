#include "shadow/check/row_groups.h"

#include <algorithm>

#include "shadow/check/launch_keys.h"

namespace clshadow {
namespace {

constexpr uint64_t kLeastItems = 1 << 16;

std::optional<Range> rows_for(const Subject& subject, const Runner& runner) {
  if (!subject.model->syntax() || volume(subject.launch().range.global) < kLeastItems)
    return std::nullopt;
  Executor* shadow = runner.drivers.open(subject.reference.driver);
  return shadow
             ? in_rows(subject.launch(), subject.model->facts(), shadow->device()->max_group_size)
             : std::nullopt;
}

}  // namespace

std::optional<Range> in_rows(const Launch& launch, const KernelFacts& facts,
                             uint64_t max_group_size) {
  constexpr uint64_t kLongestRow = 1024;
  const auto is_local = [](const Argument& one) { return one.kind == Argument::Kind::local; };
  Range range = launch.range;
  if (facts.depends_on_local_size() || facts.has_atomics || facts.prints ||
      std::ranges::any_of(launch.arguments, is_local) || range.local_size != LocalSize::given)
    return std::nullopt;
  for (uint64_t row = std::min(kLongestRow, max_group_size); row >= 4 * range.local[0]; --row) {
    if (range.global[0] % row != 0) continue;
    range.local = {row, 1, 1};
    return range;
  }
  return std::nullopt;
}

bool RowTrial::wants_rows() const {
  constexpr Seconds kWorthABuild{0.2};
  return !has_given_up_ && as_given_.rest >= std::max(kWorthABuild, as_given_.first);
}

void RowTrial::note_in_rows(Seconds time) {
  constexpr uint64_t kTrialRuns = 32;
  // Later times would be set against those of a machine that has since got busier or quieter.
  if (is_tried_) return;
  in_rows_.add(time);
  is_tried_ = in_rows_.runs >= kTrialRuns || in_rows_.rest >= as_given_.rest;
  if (is_tried_ && in_rows_.mean() >= as_given_.mean()) give_up();
}

void RowGroups::note_replay(const Subject& subject, const Runner& runner) {
  constexpr size_t kMostShapes = 256;
  const std::optional<Range> rows =
      subject.shadow.outcome.completed() ? rows_for(subject, runner) : std::nullopt;
  if (!rows) return;
  if (shapes_.size() >= kMostShapes) shapes_.clear();
  Shape& shape = shapes_[shape_key(subject.launch())];
  shape.row = rows->local;
  shape.trial.note_as_given(subject.shadow.time);
}

std::optional<Range> RowGroups::chosen_range(const Launch& launch) const {
  Range range = launch.range;
  const auto known = shapes_.find(shape_key(launch));
  if (known == shapes_.end()) return range;
  const auto& [row, trial] = known->second;
  if (trial.wants_rows()) range.local = row;
  return trial.is_over() ? std::optional(range) : std::nullopt;
}

bool RowGroups::replay(Subject& subject, const Runner& runner) {
  if (shapes_.empty() || !subject.capture.outcome.completed()) return false;
  const auto known = shapes_.find(shape_key(subject.launch()));
  if (known == shapes_.end() || !known->second.trial.wants_rows()) return false;
  RowTrial& trial = known->second.trial;
  const std::optional<Range> rows = rows_for(subject, runner);
  if (!rows) return false;
  Job job{subject.with(subject.reference.program), subject.primary_memory()};
  job.launch.range = *rows;
  RunResult result = runner.drivers.open(subject.reference.driver)->run(job, runner.time_left());
  if (!result.outcome.completed() || !result.overruns.empty() ||
      !subject.comparison.compare(subject.primary_memory(), result.outcome.after).empty()) {
    trial.give_up();
    return false;
  }
  // The limits of later runs, which are in the launch's own groups, follow from its time.
  trial.note_in_rows(std::exchange(result.time, trial.time_as_given()));
  subject.shadow = std::move(result);
  return true;
}

}  // namespace clshadow
