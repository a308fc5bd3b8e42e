#pragma once

#include <atomic>
#include <cstdint>

// What the preloaded heap helper offers the layer, which looks it up by name.
namespace clshadow {

struct HeapBlock {
  uintptr_t start = 0;
  uint64_t size = 0;
};

struct HeapHelper {
  // The block that holds an address. Its size is 0 if none does.
  HeapBlock (*find)(uintptr_t address);
  // Asks for `on_free` when the block that holds this address goes.
  void (*watch)(uintptr_t address);
  std::atomic<void (*)(HeapBlock)> on_free;
};

inline constexpr const char* kHeapHelperSymbol = "clshadow_heap_helper_1";

}  // namespace clshadow
