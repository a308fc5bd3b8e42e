// A library for LD_PRELOAD that notes the sizes of heap blocks. The blocks themselves come, as they
// would without it, from the next allocator: the C library's, a sanitizer's or any other.

#include <dlfcn.h>
#include <malloc.h>

#include <cstdlib>
#include <cstring>

#include "shadow/system/heap/block_table.h"

namespace clshadow {
namespace {

BlockTable blocks;

// Serves the allocations that dlsym itself makes while the next allocator is looked up.
class FirstMemory {
 public:
  void* allocate(size_t size) {
    if (size > bytes_.size()) return nullptr;
    const size_t rounded = (size / kAlignment + 1) * kAlignment;
    const size_t start = used_.fetch_add(rounded);
    return start + rounded <= bytes_.size() ? &bytes_[start] : nullptr;
  }
  // The bytes from there to its end, or 0 for memory that is not its own.
  size_t bytes_from(const void* memory) const {
    const auto offset =
        reinterpret_cast<uintptr_t>(memory) - reinterpret_cast<uintptr_t>(bytes_.data());
    return offset < bytes_.size() ? bytes_.size() - offset : 0;
  }

 private:
  static constexpr size_t kAlignment = 16;
  alignas(kAlignment) std::array<char, 16 << 10> bytes_;
  std::atomic<size_t> used_;
};

FirstMemory first_memory;
[[gnu::tls_model("initial-exec")]] thread_local bool is_looking_up = false;

template <auto Own>
std::atomic<void*> next_definition;
std::atomic<bool> has_looked_up;

// All at the first call, because dlsym frees the last error's text: a later search could come from
// inside dlerror, which is still using that.
[[gnu::noinline]] void look_up_all() {
  is_looking_up = true;
#define CLSHADOW_LOOK_UP(name) next_definition<name> = dlsym(RTLD_NEXT, #name)
  CLSHADOW_LOOK_UP(malloc);
  CLSHADOW_LOOK_UP(calloc);
  CLSHADOW_LOOK_UP(realloc);
  CLSHADOW_LOOK_UP(free);
  CLSHADOW_LOOK_UP(aligned_alloc);
  CLSHADOW_LOOK_UP(memalign);
  CLSHADOW_LOOK_UP(valloc);
  CLSHADOW_LOOK_UP(posix_memalign);
  CLSHADOW_LOOK_UP(malloc_usable_size);
  has_looked_up = true;
  is_looking_up = false;
}

// The next definition of `Own`. It may be null for a call from inside the search.
template <auto Own>
decltype(Own) next() {
  if (!has_looked_up && !is_looking_up) [[unlikely]]
    look_up_all();
  return reinterpret_cast<decltype(Own)>(next_definition<Own>.load(std::memory_order_relaxed));
}

void* noted(void* memory, size_t size) {
  if (memory) blocks.add({reinterpret_cast<uintptr_t>(memory), size});
  return memory;
}

}  // namespace
}  // namespace clshadow

using namespace clshadow;

#pragma GCC visibility push(default)
extern "C" {

HeapHelper clshadow_heap_helper_1{[](uintptr_t address) { return blocks.find(address, false); },
                                  [](uintptr_t address) { blocks.find(address, true); }, nullptr};

void* malloc(size_t size) noexcept {
  const auto real = next<malloc>();
  return real ? noted(real(size), size) : first_memory.allocate(size);
}

void* calloc(size_t count, size_t size) noexcept {
  const auto real = next<calloc>();
  return real ? noted(real(count, size), count * size) : first_memory.allocate(count * size);
}

void free(void* memory) noexcept {
  if (!memory || first_memory.bytes_from(memory) > 0) return;
  const BlockTable::Entry entry = blocks.remove(reinterpret_cast<uintptr_t>(memory));
  if (entry.is_watched) clshadow_heap_helper_1.on_free.load()(entry.block);
  if (const auto real = next<free>()) real(memory);
}

void* realloc(void* memory, size_t size) noexcept {
  if (!memory) return malloc(size);
  if (const size_t known = first_memory.bytes_from(memory); known > 0) {
    void* moved = malloc(size);
    return moved ? std::memmove(moved, memory, std::min(size, known)) : nullptr;
  }
  const auto real = next<realloc>();
  // Once the allocator has the block back, another thread may be given its address.
  const BlockTable::Entry entry = blocks.remove(reinterpret_cast<uintptr_t>(memory));
  void* moved = real ? real(memory, size) : nullptr;
  const bool stayed = reinterpret_cast<uintptr_t>(moved) == entry.block.start;
  if (!moved && size > 0)
    blocks.add(entry.block, entry.is_watched);
  else if (entry.is_watched && !stayed)
    clshadow_heap_helper_1.on_free.load()(entry.block);
  if (moved) blocks.add({reinterpret_cast<uintptr_t>(moved), size}, entry.is_watched && stayed);
  return moved;
}

// Some allocators have one of their own, which would pass `realloc` by.
void* reallocarray(void* memory, size_t count, size_t size) noexcept {
  size_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes)) return realloc(memory, bytes);
  errno = ENOMEM;
  return nullptr;
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return noted(next<aligned_alloc>()(alignment, size), size);
}

void* memalign(size_t alignment, size_t size) noexcept {
  return noted(next<memalign>()(alignment, size), size);
}

void* valloc(size_t size) noexcept { return noted(next<valloc>()(size), size); }

int posix_memalign(void** memory, size_t alignment, size_t size) noexcept {
  const int error = next<posix_memalign>()(memory, alignment, size);
  if (error == 0) noted(*memory, size);
  return error;
}

// Whoever asks may go on to use all of it.
size_t malloc_usable_size(void* memory) noexcept {
  if (first_memory.bytes_from(memory) > 0) return 0;
  const size_t size = next<malloc_usable_size>()(memory);
  const BlockTable::Entry entry = blocks.remove(reinterpret_cast<uintptr_t>(memory));
  if (entry.block.size > 0) blocks.add({entry.block.start, size}, entry.is_watched);
  return size;
}
}
#pragma GCC visibility pop
