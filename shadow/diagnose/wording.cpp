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
  if (range.local_size != LocalSize::unknown)
    return cat("work-item ", coordinates(group_at(who.item, grouped.local), range.dimensions),
               of_group);
  return cat("global id ", coordinates(global_id_of(who, range).value(), range.dimensions));
}

std::optional<Triple> global_id_of(const WorkItem& who, const Range& range) {
  if (who.item == kWholeGroup) return std::nullopt;
  const Range grouped = with_groups(range);
  const Triple group = group_at(who.group, grouped.groups());
  Triple id = group_at(who.item, grouped.local);
  for (size_t d = 0; d < 3; ++d) id[d] += range.offset[d] + group[d] * grouped.local[d];
  return id;
}

}  // namespace clshadow
