#pragma once

#include <memory>

namespace clshadow {

// System V shared memory, which needs no descriptor that an application could close.

// The id of a new segment of zeros, or -1.
int make_segment(size_t size);
// Null on failure, with errno set.
std::shared_ptr<void> attach_segment(int id);
// From now on the system frees it with the last process that has it. Others can still attach.
void end_segment_with_last_user(int id);

}  // namespace clshadow
