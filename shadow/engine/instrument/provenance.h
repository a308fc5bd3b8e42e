#pragma once

#include <set>

#include "shadow/engine/instrument/build.h"

namespace clshadow::engine {

// Which object each pointer of the step function came from.
class Provenance {
 public:
  struct Targets {
    std::vector<uint32_t> objects;
    // The pointer is into the one object, unless it is null or unset.
    bool is_settled = false;
  };

  explicit Provenance(const Build& build);

  const Targets& targets_of(const llvm::Value* pointer);
  // How far a settled pointer is from its object's own pointer.
  llvm::Value* offset_of(llvm::Value* pointer, uint32_t object, Builder& at);

 private:
  const Build& build_;
  // Private variables whose address is stored or made into a number.
  std::set<uint32_t> captured_;
  std::map<const llvm::Value*, Targets> targets_;
  std::map<std::pair<const llvm::Value*, uint32_t>, llvm::WeakTrackingVH> offsets_;
};

}  // namespace clshadow::engine
