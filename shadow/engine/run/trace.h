#pragma once

#include <array>
#include <atomic>
#include <map>
#include <optional>
#include <vector>

#include "shadow/engine/kernel.h"
#include "shadow/system/mapping.h"

namespace clshadow::engine {

// Which bytes of each memory argument, and of what stored pointers lead to, a launch reads, writes
// and updates atomically.
class Trace {
 public:
  Trace(const Kernel& kernel, const EngineJob& job);

  // `position` counts from the start of the object's allocation. Safe for several threads.
  void note(uint32_t object, uint64_t site, uint64_t position, uint64_t bytes);
  [[nodiscard]] std::vector<Touch> touches() const;

 private:
  // For each byte, a site that touched it, or 0.
  using Mark = uint16_t;
  static constexpr Mark kOtherSite = UINT16_MAX;
  static constexpr size_t kActions = 3;
  static constexpr uint64_t kBlockBytes = uint64_t{64} << 10;

  struct Marks {
    Mapping memory;
    // By block, so that a few accesses to a huge buffer do not cost a walk through all of it.
    std::vector<std::atomic<bool>> is_used;
  };

  [[nodiscard]] Touch touch_of(uint32_t argument, Step::Action action, const Marks& kept) const;

  const Kernel& kernel_;
  const EngineJob& job_;
  // By object, its number as Launch::operand takes it.
  std::map<uint32_t, uint32_t> operands_;
  // By object and action.
  std::vector<std::array<Marks, kActions>> marks_;
};

}  // namespace clshadow::engine
