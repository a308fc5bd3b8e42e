#include "shadow/diagnose/wording.h"

#include <algorithm>
#include <span>

#include "shadow/model/text.h"
#include "shadow/source/instrument/slices.h"

namespace clshadow {

std::string coordinates(const Triple& values, uint32_t dimensions) {
  return dimensions == 1 ? cat(values[0])
                         : cat('(', join(std::span(values).first(dimensions), ", "), ')');
}

std::string name_of(const WorkItem& who, const Range& range) {
  const Range grouped = with_groups(range);
  const Triple group = group_at(who.group, grouped.groups());
  const std::string of_group = cat(" of group ", coordinates(group, range.dimensions));
  if (who.item == kWholeGroup) return "the asynchronous copy" + of_group;
  Triple item = group_at(who.item, grouped.local);
  if (range.local_size != LocalSize::unknown)
    return cat("work-item ", coordinates(item, range.dimensions), of_group);
  for (size_t d = 0; d < 3; ++d) item[d] += range.offset[d] + group[d] * grouped.local[d];
  return cat("global id ", coordinates(item, range.dimensions));
}

std::vector<uint32_t> own_lines(const std::vector<Place>& places) {
  std::vector<uint32_t> lines;
  for (const Place& place : places)
    if (place.header.empty() && place.line > 0 && lines.size() < 4 &&
        std::ranges::count(lines, place.line) == 0)
      lines.push_back(place.line);
  return lines;
}

}  // namespace clshadow
