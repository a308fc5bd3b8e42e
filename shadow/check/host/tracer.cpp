#include "shadow/check/host/tracer.h"

#include <algorithm>

#include "shadow/source/instrument/slices.h"

namespace clshadow::host {
namespace {

constexpr uint64_t kAlwaysKept = uint64_t{64} << 10;
// Up to this size, launches are kept in case a second queue is yet to come.
constexpr uint64_t kKeptInCase = uint64_t{4} << 20;

// A byte that has changed was written by the kernel, since the shadow changed it too.
void note_first_changes(Command& launch, const Memory& after) {
  for (const Use& use : launch.uses) {
    const Argument view = launch.view_of(use);
    const auto is_alias = [&](const Argument& other) {
      return other.kind == Argument::Kind::memory && other.allocation == view.allocation;
    };
    if (!launch.possible(use).may_write ||
        std::ranges::count_if(launch.data->arguments, is_alias) > 1)
      continue;
    const auto old =
        launch.data->allocations[view.allocation].before.view().substr(view.offset, view.size);
    const auto now = after[view.allocation].view().substr(view.offset, view.size);
    if (old == now) continue;
    const auto first = static_cast<uint64_t>(std::ranges::mismatch(old, now).in1 - old.begin());
    launch.touches.push_back({use.argument, Step::Action::write, ByteSet({first, first + 1})});
  }
}

}  // namespace

std::optional<HostGap> obstacle_to_runs(const Command& launch) {
  if (!launch.checked.kernel) return HostGap::launch_not_recorded;
  const KernelFacts& facts = launch.checked.kernel->model->facts();
  if (facts.obstacle || !facts.variables.empty() ||
      (launch.data && launch.checked.kernel->model->obstacle(*launch.data)) ||
      (launch.checked.range.local_size == LocalSize::unknown && facts.depends_on_local_size()))
    return HostGap::kernel_not_traced;
  if (!launch.data) return HostGap::allowance;
  return std::nullopt;
}

EngineReport Tracer::run(const Command& launch, std::vector<ByteSet> wanted) {
  constexpr Seconds kLongest{2};
  constexpr Seconds kLeastPatience{10};
  const Reference reference = launch.checked.kernel->reference();
  Executor* shadow =
      reference.driver.device.library.empty() ? nullptr : drivers_.open(reference.driver);
  EngineJob job{*launch.data, (shadow ? shadow->device() : launch.data->primary.get())->extensions};
  job.launch.program = reference.program;
  job.launch.range = with_groups(job.launch.range);
  job.options.budget = (settings_.mode == Mode::deep ? settings_.audit_time : kLongest).count();
  job.options.patience = std::min(kLeastPatience, settings_.timeout).count();
  job.options.traces = true;
  job.options.traced_bytes = std::move(wanted);
  EngineReport report = drivers_.engine().run(job, std::max(settings_.timeout, kLeastPatience));
  for (Touch& touch : report.touches)
    if (const auto use = std::ranges::find(launch.uses, touch.argument, &Use::argument);
        use != launch.uses.end())
      touch.bytes = touch.bytes.moved_by(-launch.view_of(*use).offset);
  return report;
}

void Tracer::trace(Command& launch, const Call& other) {
  if (launch.has_been_traced) return;
  launch.untraced = obstacle_to_runs(launch);
  if (launch.untraced && launch.untraced != HostGap::allowance) return;
  const bool is_granted = allowance_.grants(launch, &other);
  // The next such launch will be kept.
  if (is_granted && launch.untraced) allowance_.renew(launch, nullptr);
  if (!is_granted) launch.untraced = HostGap::allowance;
  if (launch.untraced) return;

  const Clock::time_point start = Clock::now();
  EngineReport report = run(launch, {});
  allowance_.charge(since(start));
  launch.has_been_traced = true;
  launch.touches = std::move(report.touches);
  if (!report.completed || std::ranges::any_of(launch.touches, &Touch::is_cut_short))
    launch.untraced = HostGap::kernel_not_traced;
}

bool Tracer::is_worth_keeping(const Command& launch) {
  if (launch.is_doubtful || obstacle_to_runs(launch)) return false;
  const uint64_t bytes = launch.data->bytes();
  if (bytes <= kAlwaysKept && launch.may_meet_others) return true;
  return (launch.may_meet_others || bytes <= kKeptInCase) && allowance_.grants(launch, nullptr);
}

void Tracer::make_room(uint64_t bytes) {
  constexpr size_t kMostKept = 4096;
  while (!kept_.empty() && (kept_.front().first.expired() || kept_.size() >= kMostKept ||
                            kept_bytes_ + bytes > settings_.memory_limit / 4)) {
    if (const SharedCommand oldest = kept_.front().first.lock()) oldest->data.reset();
    kept_bytes_ -= kept_.front().second;
    kept_.pop_front();
  }
}

void Tracer::keep_or_drop(const SharedCommand& launch, const Memory& after) {
  if (!launch->data) return;
  if (launch->has_been_traced) return launch->data.reset();
  if (!is_worth_keeping(*launch)) {
    if (launch->may_meet_others && !after.empty() &&
        launch->checked.agreement == CheckedLaunch::Agreement::exact)
      note_first_changes(*launch, after);
    return launch->data.reset();
  }
  const Clock::time_point start = Clock::now();
  const uint64_t bytes = launch->data->bytes();
  make_room(bytes);
  launch->data = launch->data->detached();
  kept_.emplace_back(launch, bytes);
  kept_bytes_ += bytes;
  if (bytes > kAlwaysKept) allowance_.charge(since(start));
}

}  // namespace clshadow::host
