#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "shadow/system/heap/interface.h"

namespace clshadow {

// The live heap blocks by address. It takes no lock and allocates nothing, since it runs inside
// malloc in any thread, signal handler or forked child. It starts as zeros.
class BlockTable {
 public:
  void add(HeapBlock block, bool is_watched = false) {
    if (block.size == 0 || block.size >> Large::kSizeBits != 0) return;
    Leaf* leaf = leaf_for(block.start);
    if (!leaf) return;
    if (block.size > Large::kGranule) {
      leaf->large.put(block, is_watched);
      for (uint64_t most = largest_; most < block.size;)
        largest_.compare_exchange_weak(most, block.size);
    } else if (block.size > Medium::kGranule) {
      leaf->medium.put(block, is_watched);
    } else if (block.start % Small::kGranule == 0) {
      leaf->small.put(block, is_watched);
    }
  }

  struct Entry {
    HeapBlock block;
    bool is_watched = false;
  };

  Entry remove(uintptr_t start) {
    Leaf* leaf = leaf_at(start);
    if (!leaf) return {};
    Entry entry = leaf->small.take(start);
    if (entry.block.size == 0) entry = leaf->medium.take(start);
    return entry.block.size == 0 ? leaf->large.take(start) : entry;
  }

  HeapBlock find(uintptr_t address, bool watch) {
    HeapBlock block = search(&Leaf::small, address, Medium::kGranule, watch);
    if (block.size == 0) block = search(&Leaf::medium, address, Large::kGranule, watch);
    return block.size == 0 ? search(&Leaf::large, address, largest_, watch) : block;
  }

 private:
  static constexpr int kAddressBits = 48;
  static constexpr int kLeafBits = 26;

  // Blocks of one class of sizes. No two start in one granule, so each granule needs one word: a
  // flag for `watch`, the size, and where in the granule the block starts.
  template <class Word, int GranuleBits, int OffsetBits>
  struct Level {
    static constexpr uintptr_t kGranule = uintptr_t{1} << GranuleBits;
    static constexpr int kSizeBits = 8 * sizeof(Word) - 1 - OffsetBits;
    static constexpr uint64_t kWatched = uint64_t{1} << (kSizeBits + OffsetBits);

    std::atomic<Word>& word(uintptr_t address) { return words[address / kGranule % words.size()]; }
    void put(HeapBlock block, bool is_watched) {
      word(block.start)
          .store((is_watched ? kWatched : 0) | block.size << OffsetBits | block.start % kGranule,
                 std::memory_order_relaxed);
    }
    Entry get(uintptr_t address) {
      const uint64_t bits = word(address).load(std::memory_order_relaxed);
      return {{address / kGranule * kGranule + bits % (uint64_t{1} << OffsetBits),
               bits % kWatched >> OffsetBits},
              bits >= kWatched};
    }
    Entry take(uintptr_t start) {
      const Entry entry = get(start);
      if (entry.block.size == 0 || entry.block.start != start) return {};
      word(start).store(0, std::memory_order_relaxed);
      return entry;
    }

    std::array<std::atomic<Word>, (size_t{1} << (kLeafBits - GranuleBits))> words;
  };
  using Small = Level<uint16_t, 4, 0>;
  using Medium = Level<uint64_t, 10, 10>;
  using Large = Level<uint64_t, 19, 19>;

  struct Leaf {
    Small small;
    Medium medium;
    Large large;
  };

  Leaf* leaf_at(uintptr_t address) {
    return address >> kAddressBits == 0
               ? leaves_[address >> kLeafBits].load(std::memory_order_acquire)
               : nullptr;
  }

  // Plain system calls, because a sanitizer's own mmap may not be ready yet.
  Leaf* leaf_for(uintptr_t address) {
    Leaf* leaf = leaf_at(address);
    if (leaf || address >> kAddressBits != 0) return leaf;
    const int error = errno;
    const long memory = syscall(SYS_mmap, nullptr, sizeof(Leaf), PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    auto* made = reinterpret_cast<Leaf*>(memory);  // NOLINT(performance-no-int-to-ptr)
    if (memory != -1 && leaves_[address >> kLeafBits].compare_exchange_strong(leaf, made))
      leaf = made;
    else if (memory != -1)
      syscall(SYS_munmap, made, sizeof(Leaf));
    errno = error;
    return leaf;
  }

  // The nearest block of this level that starts by `address` is the only one that can hold it.
  template <class Sizes>
  HeapBlock search(Sizes Leaf::*level, uintptr_t address, uint64_t reach, bool watch) {
    for (uint64_t back = 0; back <= std::min(address, reach + Sizes::kGranule);
         back += Sizes::kGranule) {
      Leaf* leaf = leaf_at(address - back);
      const HeapBlock block = leaf ? (leaf->*level).get(address - back).block : HeapBlock{};
      if (block.size == 0 || block.start > address) continue;
      if (address - block.start >= block.size) break;
      if (watch) (leaf->*level).word(block.start) |= Sizes::kWatched;
      return block;
    }
    return {};
  }

  std::array<std::atomic<Leaf*>, (size_t{1} << (kAddressBits - kLeafBits))> leaves_;
  std::atomic<uint64_t> largest_;
};

}  // namespace clshadow
