#pragma once

#include <string>

#include "shadow/model/groups.h"

namespace clshadow {

// A block of work-groups.
struct Box {
  Triple first{};
  Triple count{1, 1, 1};
};

// The largest box that starts at a group, in linear order, and holds at most `most` groups.
Box box_from(uint64_t linear, uint64_t most, const Triple& groups);

// Text to put before any OpenCL C, so that a box launched by `range_of` acts as in `whole`.
std::string slice_prelude(const Range& whole);
// The same for one work-item that is launched alone.
std::string turns_prelude(const Range& whole);
// Boxes are made of whole groups.
bool has_uniform_groups(const Range& range);
Range range_of(const Box& box, const Range& whole);
// The range with a local size: its own, or else one that divides it.
Range with_groups(Range range);

}  // namespace clshadow
