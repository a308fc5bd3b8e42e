#include "shadow/replay/pointer_readings.h"

#include <algorithm>

#include "shadow/model/addresses.h"
#include "shadow/system/shareable.h"

namespace clshadow {
namespace {

// The heap of a program that is not position-independent is down among ordinary numbers.
std::vector<ByteSet> likely_numbers(const Subject& subject, const AddressMap& map) {
  constexpr uint64_t kLargestOrdinary = UINT32_MAX;
  const Launch& launch = subject.launch();
  std::vector<ByteSet> numbers;
  if (std::ranges::none_of(launch.allocations, [](const Allocation& one) {
        return one.address != 0 && one.address <= kLargestOrdinary;
      }))
    return numbers;
  for (const View& view : subject.comparison.views) {
    if (!view.is_typed || view.type.incomplete) continue;
    const std::string_view all = launch.allocations[view.allocation].before.view();
    const uint64_t start = view.offset - view.offset % sizeof(uint64_t);
    ByteSet found;
    map.scan(all.substr(start, view.offset + view.size - start), [&](uint64_t at, auto /*hit*/) {
      at += start;
      if (at >= view.offset && load<uint64_t>(&all[at]) <= kLargestOrdinary &&
          std::ranges::count(view.type.pointers, (at - view.offset) % view.type.size,
                             &PointerSlot::offset) == 0)
        found.append({at, at + sizeof(uint64_t)});
    });
    if (found.empty()) continue;
    numbers.resize(launch.allocations.size());
    numbers[view.allocation] = numbers[view.allocation].united_with(found);
  }
  return numbers;
}

bool is_at_border(const Launch& launch, size_t index) {
  const Argument& argument = launch.arguments[index];
  const Argument& before = launch.arguments[index - 1];
  if (argument.kind != Argument::Kind::memory || before.kind != Argument::Kind::memory)
    return false;
  const Allocation& first = launch.allocations[before.allocation];
  return first.address != 0 && argument.offset == 0 &&
         first.address + first.before.size() == launch.allocations[argument.allocation].address;
}

Launch with_arguments_as_ends(Launch launch) {
  for (size_t i = 1; i < launch.arguments.size(); ++i) {
    if (!is_at_border(launch, i)) continue;
    Argument& argument = launch.arguments[i];
    argument.allocation = launch.arguments[i - 1].allocation;
    argument.offset = launch.allocations[argument.allocation].before.size();
    argument.size = 0;
    // The next one starts a pair of its own.
    ++i;
  }
  return launch;
}

bool leaves_bounds(const EngineReport& report) {
  return std::ranges::count(report.sightings, Sighting::Kind::outside, &Sighting::kind) > 0;
}

// The first run that stays within bounds, if any does.
std::optional<EngineReport> run_with_other_borders(EngineJob job, const AddressMap& map,
                                                   bool may_follow_pointers, const auto& run) {
  using Border = PointerReading::Border;
  std::vector<EngineJob> others;
  if (std::ranges::any_of(job.launch.allocations, [&](const Allocation& one) {
        return one.address != 0 && map.find_end(one.address);
      }))
    for (const Border border : {Border::end_if_after_pointer_inside, Border::end})
      others.emplace_back(job).options.pointers.border = border;
  if (has_argument_at_border(job.launch))
    others.emplace_back(job).launch = with_arguments_as_ends(job.launch);
  for (const EngineJob& other : others)
    if (EngineReport report = run(other); report.groups_covered > 0 && !leaves_bounds(report))
      return report;
  if (!job.launch.lacks_memory || !may_follow_pointers) return std::nullopt;
  job.options.pointers.border = Border::unrecorded;
  EngineReport report = run(job);
  return leaves_bounds(report) || report.completed ? std::nullopt
                                                   : std::optional(std::move(report));
}

// The shadow shows which words only looked like the engine's pointers.
void restore_numbers(EngineReport& report, const Memory& shadow, const AddressMap& map) {
  for (size_t i = 0; i < std::min(report.after.size(), shadow.size()); ++i) {
    const std::string_view expected = shadow[i].view();
    std::string changed;
    if (expected.size() != report.after[i].size()) continue;
    map.scan(report.after[i].view(), [&](uint64_t at, const AddressMap::Hit& hit) {
      if (load<uint64_t>(&expected[at]) != report.starts[hit.place] + hit.offset) return;
      if (changed.empty()) changed = report.after[i].view();
      expected.copy(&changed[at], sizeof(uint64_t), at);
    });
    if (!changed.empty()) report.after[i] = shareable(changed);
  }
}

}  // namespace

bool has_argument_at_border(const Launch& launch) {
  for (size_t i = 1; i < launch.arguments.size(); ++i)
    if (is_at_border(launch, i)) return true;
  return false;
}

EngineReport run_under_best_reading(const Subject& subject, EngineJob job,
                                    const std::function<EngineReport(const EngineJob&)>& run) {
  if (!job.launch.has_addresses()) return run(job);
  const AddressMap map(job.launch);
  job.options.pointers.numbers = likely_numbers(subject, map);
  EngineReport report = run(job);
  // The kernel may make pointers of numbers.
  if (!report.completed && !job.options.pointers.numbers.empty()) {
    job.options.pointers.numbers.clear();
    report = run(job);
  }
  if (leaves_bounds(report))
    if (auto other = run_with_other_borders(std::move(job), map,
                                            subject.model->facts().may_follow_pointers, run))
      report = std::move(*other);
  restore_numbers(report, subject.shadow_memory(), map);
  return report;
}

}  // namespace clshadow
