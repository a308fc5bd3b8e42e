#pragma once

#include <span>

#include "layer/objects/queue_facts.h"
#include "layer/snapshot/regions.h"
#include "shadow/system/clock.h"

// The commands that snapshots put into the application's queue. Each gives its event, which is
// empty if the driver refused.
namespace clshadow {

// Where in the application's work a snapshot is taken.
struct SnapshotPlace {
  const QueueFacts& queue;
  std::span<const cl_event> wait_for;
  // Nothing else can write to the memory while the application's thread is with us.
  bool is_undisturbed = false;
};

EventHandle enqueue_read(const Region& region, const SnapshotPlace& place, char* into);
EventHandle enqueue_copy(const Region& region, const SnapshotPlace& place, cl_mem into,
                         size_t at = 0);
// Also waits until the queue has got there, and gives nothing if that takes longer than `patience`:
// a kernel could be waiting for something that this thread has yet to do.
EventHandle reach(const SnapshotPlace& place, Seconds patience);

// rusticl never finishes a wait across queues unless both are flushed.
void flush_with_dependencies(cl_command_queue queue, std::span<const cl_event> wait_list);

}  // namespace clshadow
