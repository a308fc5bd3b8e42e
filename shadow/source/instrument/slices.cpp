#include "shadow/source/instrument/slices.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/preludes.h"

namespace clshadow {
namespace {

std::string by_dimension(std::string_view name, const Triple& values, int beyond) {
  return cat("#define ", name, "(d) ((size_t)((d) == 0 ? ", values[0], " : (d) == 1 ? ", values[1],
             " : (d) == 2 ? ", values[2], " : ", beyond, "))\n");
}

}  // namespace

Box box_from(uint64_t linear, uint64_t most, const Triple& groups) {
  Box box{.first = group_at(linear, groups)};
  for (size_t d = 0; d < 3; ++d) {
    box.count[d] = std::clamp<uint64_t>(most, 1, groups[d] - box.first[d]);
    if (box.count[d] < groups[d]) break;
    most /= groups[d];
  }
  return box;
}

std::string slice_prelude(const Range& whole) {
  return cat(by_dimension("__CS_OFFSET", whole.offset, 0),
             by_dimension("__CS_GROUPS", whole.groups(), 1), prelude::slice, prelude::work_items);
}

std::string turns_prelude(const Range& whole) {
  return cat(by_dimension("__CS_TURN_OFFSET", whole.offset, 0),
             by_dimension("__CS_TURN_LOCAL", whole.local, 1),
             by_dimension("__CS_TURN_GROUPS", whole.groups(), 1), prelude::turns);
}

Range range_of(const Box& box, const Range& whole) {
  Range part = whole;
  for (size_t d = 0; d < 3; ++d) {
    part.offset[d] += box.first[d] * whole.local[d];
    part.global[d] = box.count[d] * whole.local[d];
  }
  return part;
}

bool has_uniform_groups(const Range& range) {
  const Range whole = with_groups(range);
  for (size_t d = 0; d < 3; ++d)
    if (whole.global[d] % whole.local[d] != 0) return false;
  return true;
}

Range with_groups(Range range) {
  if (range.local_size != LocalSize::unknown) return range;
  range.local = {std::min<uint64_t>(range.global[0], 128), 1, 1};
  while (range.global[0] % range.local[0] != 0) --range.local[0];
  range.local_size = LocalSize::given;
  return range;
}

}  // namespace clshadow
