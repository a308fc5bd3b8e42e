#include "shadow/diagnose/kernel/sweep.h"

#include <algorithm>
#include <set>

namespace clshadow {
namespace {

// The corners, and the middle of each edge and face.
std::vector<Triple> edge_groups(const Triple& groups) {
  std::vector<Triple> edges;
  for (uint64_t i = 0; i < 27; ++i) {
    const Triple step = group_at(i, {3, 3, 3});
    edges.push_back({(groups[0] - 1) * step[0] / 2, (groups[1] - 1) * step[1] / 2,
                     (groups[2] - 1) * step[2] / 2});
  }
  return edges;
}

}  // namespace

uint64_t sweep(const Triple& groups, const std::vector<Triple>& suspects, Seconds budget,
               const BoxRun& run) {
  const uint64_t total = volume(groups);
  std::set<uint64_t> singles;
  double heaviest = 0;
  bool stopped = false;
  const auto run_single = [&](uint64_t linear) {
    if (stopped || singles.contains(linear)) return;
    const std::optional<double> load = run({group_at(linear, groups)});
    stopped = !load;
    if (load) singles.insert(linear);
    heaviest = std::max(heaviest, load.value_or(0));
  };
  run_single(0);
  run_single(total - 1);
  if (stopped || total == 1) return singles.size();
  // Races between groups show only among groups of one run.
  if (heaviest * static_cast<double>(total) < 0.9) {
    const std::optional<double> load = run({{}, groups});
    if (!load) return singles.size();
    if (*load < 1) return total;
  }
  for (size_t i = 0; i < std::min<size_t>(suspects.size(), 4); ++i)
    run_single(linear_index(suspects[i], groups));
  for (const Triple& edge : edge_groups(groups)) run_single(linear_index(edge, groups));

  const Clock::time_point deadline = from_now(budget);
  auto at_once = static_cast<uint64_t>(std::clamp(0.25 / std::max(heaviest, 1e-9), 1.0, 1e6));
  uint64_t next = 0;
  while (!stopped && next < total && Clock::now() < deadline) {
    const Box box = box_from(next, at_once, groups);
    const std::optional<double> load = run(box);
    if (!load) break;
    if (*load >= 1 && at_once > 1)
      at_once /= 2;
    else
      next += volume(box.count);
  }
  return next + static_cast<uint64_t>(std::ranges::count_if(
                    singles, [&](uint64_t linear) { return linear >= next; }));
}

}  // namespace clshadow
