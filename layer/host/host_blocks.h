#pragma once

#include "layer/host/journal.h"
#include "shadow/system/heap/interface.h"

namespace clshadow::host {

// Where the host's own blocks of memory end: on the heap, on the stack, or in a module's data.
class HostBlocks {
 public:
  // `on_free` hears of the end of each heap block that has been given to `watch`.
  HostBlocks(Journal& journal, void (*on_free)(HeapBlock));

  // Reports a call that reaches past the block in which `addresses` start. Call with no lock held.
  void check(const SharedCall& call, const ByteRange& addresses) const;
  void watch(uintptr_t address) const {
    if (helper_) helper_->watch(address);
  }

 private:
  Journal& journal_;
  HeapHelper* helper_;
  // AddressSanitizer's, if it is in the process.
  uintptr_t (*first_poisoned_)(uintptr_t start, size_t size);
};

}  // namespace clshadow::host
