#pragma once

#include <optional>
#include <vector>

#include "layer/objects/kernel_state.h"
#include "layer/objects/memory_state.h"

namespace clshadow {

// The memory behind one allocation of a launch. Arguments that overlap share a region.
struct Region {
  struct Source {
    cl_mem memory = nullptr;
    char* svm = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool operator==(const Source&) const = default;
  };

  Source source;
  std::optional<ImageShape> image;
  bool host_can_read = true;
  std::shared_ptr<Storage> storage;
};

struct BoundArguments {
  std::vector<Argument> arguments;
  std::vector<Region> regions;
  // Why the launch cannot be recorded. The regions that are known are listed all the same.
  std::optional<Skip> obstacle;
};

BoundArguments resolve_arguments(const KernelState& kernel);

}  // namespace clshadow
