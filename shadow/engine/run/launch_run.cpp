#include "shadow/engine/run/launch_run.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>
#include <list>
#include <utility>

#include "shadow/engine/run/schedule.h"
#include "shadow/model/groups.h"
#include "shadow/model/text.h"
#include "shadow/system/own_programs.h"

namespace clshadow::engine {
namespace {

// As on a GPU, only so many groups are under way at once.
constexpr size_t kMostStalledGroups = 256;
constexpr size_t kMostFruitlessTurns = 4'000;

unsigned threads_for(const Kernel& kernel, const Range& range) {
  constexpr uint64_t kItemsWorthAThread = 512;
  const uint64_t most = std::min(volume(range.groups()), volume(range.global) / kItemsWorthAThread);
  // On one thread the order of atomics is the same in every run, and can be followed.
  return kernel.order_matters
             ? 1
             : static_cast<unsigned>(std::clamp<uint64_t>(most, 1, allowed_cores()));
}

// Hands the groups out in order. Once the budget is spent, only the edge groups are left.
class GroupQueue {
 public:
  GroupQueue(const EngineJob& job, unsigned threads)
      : total_(volume(job.launch.range.groups())),
        batch_(std::clamp<uint64_t>(total_ / threads / 256, 1, 64)),
        reversed_(job.options.reversed),
        edges_(edge_groups(job.launch.range.groups())) {}

  // Positions in the order, which `group_for` turns into groups.
  std::pair<uint64_t, uint64_t> take_batch() {
    const uint64_t first = std::min(next_.fetch_add(batch_), total_);
    return {first, std::min(first + batch_, total_)};
  }
  [[nodiscard]] std::optional<uint64_t> group_for(uint64_t position) const {
    const uint64_t group = reversed_ ? total_ - 1 - position : position;
    if (is_late && !std::ranges::binary_search(edges_, group)) return std::nullopt;
    return group;
  }

  std::atomic<bool> is_late = false;
  std::atomic<uint64_t> ended = 0;

 private:
  uint64_t total_;
  uint64_t batch_;
  bool reversed_;
  std::vector<uint64_t> edges_;
  std::atomic<uint64_t> next_ = 0;
};

// Runs groups on one thread.
class Worker {
 public:
  Worker(LaunchState& launch, GroupQueue& queue)
      : sightings(launch.kernel.sites.size()), launch_(launch), queue_(queue) {}

  void run() {
    for (size_t fruitless = 0; !stop_requested;) {
      const std::optional<uint64_t> next =
          stalled_.size() < kMostStalledGroups ? next_group() : std::nullopt;
      if (next) {
        if (idle_.empty()) idle_.push_back(std::make_unique<Group>(launch_, sightings));
        idle_.back()->start(*next);
        stalled_.push_front(std::move(idle_.back()));
        idle_.pop_back();
        give_turn();
      } else if (stalled_.empty()) {
        return;
      }
      for (size_t i = stalled_.size(); i > 0; --i) fruitless = give_turn() ? 0 : fruitless + 1;
      if (fruitless > kMostFruitlessTurns && !next && !launch_.is_parallel) {
        gap = "work-items wait for something that no other does";
        never_ended = true;
        return;
      }
    }
  }

  Sightings sightings;
  uint64_t finished = 0;
  const char* gap = nullptr;
  bool never_ended = false;

 private:
  std::optional<uint64_t> next_group() {
    for (;; ++batch_.first) {
      if (batch_.first == batch_.second) batch_ = queue_.take_batch();
      if (batch_.first == batch_.second) return std::nullopt;
      if (const std::optional<uint64_t> group = queue_.group_for(batch_.first)) {
        ++batch_.first;
        return group;
      }
    }
  }

  // Runs the first of the stalled groups. True if it ends.
  bool give_turn() {
    std::unique_ptr<Group> group = std::move(stalled_.front());
    stalled_.pop_front();
    const GroupEnd end = run_group(*group);
    if (end == GroupEnd::stalled) {
      stalled_.push_back(std::move(group));
      return false;
    }
    if (end == GroupEnd::finished) ++finished;
    if (group->gap) gap = group->gap;
    if (!stop_requested) queue_.ended.fetch_add(1, std::memory_order_relaxed);
    idle_.push_back(std::move(group));
    return true;
  }

  LaunchState& launch_;
  GroupQueue& queue_;
  std::pair<uint64_t, uint64_t> batch_;
  std::deque<std::unique_ptr<Group>> stalled_;
  std::vector<std::unique_ptr<Group>> idle_;
};

enum class Ending : uint8_t { by_itself, called_off, stuck };

Ending supervise(std::vector<std::future<void>>& threads, GroupQueue& queue,
                 const EngineOptions& options, const Watcher& watcher) {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_end = start;
  uint64_t ended = 0;
  Ending ending = Ending::by_itself;
  for (std::future<void>& thread : threads) {
    while (thread.wait_for(Seconds(std::clamp(options.budget, 1e-3, 0.05))) !=
           std::future_status::ready) {
      if (std::exchange(ended, queue.ended) != queue.ended) last_end = Clock::now();
      if (since(start).count() > options.budget) queue.is_late = true;
      if (since(last_end).count() > options.patience) ending = Ending::stuck;
      if (!watcher(ended, since(start))) ending = Ending::called_off;
      if (ending != Ending::by_itself) stop_requested = true;
    }
  }
  for (std::future<void>& thread : threads) thread.get();
  return ending;
}

void add_results(EngineReport& report, const LaunchState& launch) {
  const EngineOptions& options = launch.job.options;
  for (const Address& address : options.watched)
    report.writers.push_back(launch.last_writer(address));
  report.left_recording = launch.left_recording;
  report.order_matters = launch.kernel.order_matters;
  report.width_matters = launch.kernel.uses_sub_groups &&
                         launch.kernel.required_sub_group_width == 0 &&
                         !has_fixed_width(launch.job.launch);
  report.may_alias = std::ranges::any_of(launch.kernel.objects, &Object::may_be_aliased);
  report.completed = report.groups_covered == volume(launch.range.groups());
  const bool needs_output = options.wants_output || report.width_matters ||
                            !std::ranges::all_of(report.sightings, &Sighting::is_certain);
  if (report.completed && needs_output) report.after = launch.output();
  report.starts = launch.starts();
  if (launch.trace) report.touches = launch.trace->touches();
  report.printed = launch.printed;
  if (launch.hand_overs && launch.hand_overs->gave_up()) {
    report.groups_covered = 0;
    report.gap = "its atomics hand memory over in more ways than the engine can follow";
  }
}

}  // namespace

std::vector<uint64_t> edge_groups(const Triple& groups) {
  std::vector<uint64_t> edges;
  for (uint64_t i = 0; i < 27; ++i) {
    Triple group = group_at(i, {3, 3, 3});
    for (size_t d = 0; d < 3; ++d) group[d] = (groups[d] - 1) * group[d] / 2;
    edges.push_back(linear_index(group, groups));
  }
  std::ranges::sort(edges);
  return edges;
}

std::optional<EngineReport> run_launch(const Kernel& kernel, const EngineJob& job,
                                       const Watcher& watcher) {
  const Clock::time_point start = Clock::now();
  const unsigned count = threads_for(kernel, job.launch.range);
  LaunchState launch(kernel, job, count);
  GroupQueue queue(job, count);
  std::list<Worker> workers;
  std::vector<std::future<void>> threads;
  stop_requested = false;
  for (unsigned i = 0; i < count; ++i)
    threads.push_back(
        std::async(std::launch::async, &Worker::run, &workers.emplace_back(launch, queue)));
  const Ending ending = supervise(threads, queue, job.options, watcher);
  if (ending == Ending::called_off) return std::nullopt;

  EngineReport report;
  Sightings& sightings = workers.front().sightings;
  for (Worker& worker : workers) {
    if (&worker.sightings != &sightings) sightings.merge(worker.sightings);
    report.groups_covered += worker.finished;
    report.never_ended |= worker.never_ended;
    if (worker.gap) report.gap = worker.gap;
  }
  report.sightings = sightings.take();
  if (ending == Ending::stuck) {
    report.never_ended = true;
    report.gap =
        cat("a work-group did not end in ", std::round(job.options.patience * 10) / 10, " s");
  } else if (report.gap.empty() && queue.ended < volume(job.launch.range.groups())) {
    report.gap = "the time for the audit ran out";
  }
  add_results(report, launch);
  report.seconds = since(start).count();
  return report;
}

}  // namespace clshadow::engine
