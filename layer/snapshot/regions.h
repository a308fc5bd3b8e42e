#pragma once

#include <optional>
#include <vector>

#include "layer/objects/kernel_state.h"
#include "layer/objects/memory_state.h"
#include "layer/objects/queue_facts.h"
#include "shadow/model/skip.h"

namespace clshadow {

// The memory behind one allocation of a launch. Arguments that overlap share a region.
struct Region {
  struct Source {
    cl_mem memory = nullptr;
    char* pointer = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool operator==(const Source&) const = default;
  };

  Source source;
  std::optional<ImageShape> image;
  bool host_can_read = true;
  std::shared_ptr<Storage> storage;
  // For memory with an address: that of the region, and what keeps the memory from being freed.
  uint64_t address = 0;
  SharedMemory owner;
  bool is_declared = false;
};

struct BoundArguments {
  std::vector<Argument> arguments;
  std::vector<Region> regions;
  // Why the launch cannot be recorded. The regions that are known are listed all the same.
  std::optional<Skip> obstacle;
  // See Launch::lacks_memory.
  bool lacks_memory = false;
};

// Stored pointers can lead anywhere, so a kernel that is given any address also gets every other
// allocation of its context, if those come to no more than `room` bytes.
BoundArguments resolve_arguments(const KernelState& kernel, const QueueFacts& queue, uint64_t room);

}  // namespace clshadow
