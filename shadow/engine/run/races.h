#pragma once

#include "shadow/engine/run/group.h"

// The race check. Work-items run one at a time up to their next meeting, so the earliest of the
// accesses that are still unordered can stand for them all.
namespace clshadow::engine {

// Bytes of an object that are known to be inside it.
struct Span {
  uint32_t object;
  uint64_t position;
  uint64_t bytes;
};

// `actor` is the work-item's local linear id, or the whole group for an asynchronous copy.
void check_read(Group& group, uint64_t site, const Span& span, uint32_t actor);
// Also stores the bytes, since whether they change anything decides whether they race.
void check_and_write(Group& group, uint64_t site, const Span& span, uint32_t actor,
                     const char* value);
// Returns what was there before.
uint64_t check_and_update(Group& group, uint64_t site, const Span& span, uint64_t operand,
                          uint64_t expected);

}  // namespace clshadow::engine
