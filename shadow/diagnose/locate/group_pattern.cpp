#include "shadow/diagnose/locate/group_pattern.h"

#include <algorithm>
#include <set>

#include "shadow/model/text.h"
#include "shadow/source/instrument/slices.h"

namespace clshadow {

std::string group_pattern(const std::vector<Triple>& ids, const Triple& groups, uint64_t examined) {
  const uint64_t total = volume(groups);
  if (ids.size() == total) return total == 1 ? "the only group" : "all groups";
  if (examined < total) return cat(ids.size(), " of the ", counted(examined, "group"), " examined");
  if (ids.size() == 1) {
    const uint64_t index = linear_index(ids[0], groups);
    return index == 0           ? "only the first group"
           : index == total - 1 ? "only the last group"
                                : "one group";
  }
  for (size_t d = 0; d < 3; ++d)
    for (const uint64_t edge : {uint64_t{0}, groups[d] - 1})
      if (groups[d] > 1 &&
          std::ranges::all_of(ids, [&](const Triple& id) { return id[d] == edge; }))
        return cat("only groups on the edge ", "xyz"[d], " = ", edge);
  const auto on_edge = [&](const Triple& id) {
    return std::ranges::any_of(std::array<size_t, 3>{0, 1, 2}, [&](size_t d) {
      return groups[d] > 2 && (id[d] == 0 || id[d] == groups[d] - 1);
    });
  };
  return std::ranges::all_of(ids, on_edge) ? "only groups on the edges"
                                           : cat(ids.size(), " of ", total, " groups");
}

std::string item_pattern(const std::vector<uint32_t>& items, const Triple& local) {
  const std::set<uint32_t> ids(items.begin(), items.end());
  // A few wrong values fall into some pattern by chance.
  if (items.size() < 8 || ids.size() == volume(local)) return {};
  const uint32_t first = *ids.begin();
  const uint32_t last = *ids.rbegin();
  if (first == last) return cat("only local id ", first);
  if (ids.size() == last - first + 1) {
    if (last == volume(local) - 1) return cat("only from local id ", first, " up");
    return first == 0 ? cat("only below local id ", last + 1)
                      : cat("only local ids ", first, " to ", last);
  }
  const bool one_column =
      std::ranges::all_of(ids, [&](uint32_t id) { return id % local[0] == first % local[0]; });
  return one_column ? cat("only local x = ", first % local[0]) : "";
}

}  // namespace clshadow
