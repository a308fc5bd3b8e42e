#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "shadow/model/blob.h"

// One core moves only a fraction of what memory can.
namespace clshadow {

// Calls `work` once with each number below `count`, on this thread and on the other cores. The
// helpers take no signals, and end when there has been nothing to do for a second.
void in_parallel(size_t count, const std::function<void(size_t)>& work);
// How many threads that may use, the caller's included.
void limit_parallel_work(unsigned threads);

// Calls `work(from, to)` on pieces of `size` bytes that start at multiples of `unit`, at the same
// time if they are large. Gives the results in order.
template <class Work>
auto in_pieces(size_t size, size_t unit, Work work) {
  constexpr size_t kPieceBytes = size_t{512} << 10;
  const size_t step = std::max<size_t>(kPieceBytes / unit, 1) * unit;
  // Neighbours in a std::vector<bool> could not be set at the same time.
  static_assert(!std::is_same_v<decltype(work(0, 0)), bool>);
  std::vector<decltype(work(0, 0))> results(std::max<size_t>(size / step, 1));
  in_parallel(results.size(), [&](size_t piece) {
    results[piece] = work(piece * step, piece + 1 == results.size() ? size : (piece + 1) * step);
  });
  return results;
}

// Calls `work` with each of the numbers, which are those of pages.
void for_each_page(std::span<const uint32_t> pages, const std::function<void(uint32_t)>& work);

void copy_in_parallel(std::string_view bytes, char* into);
void copy_pages(std::string_view bytes, std::span<const uint32_t> pages, char* into);
// Leaves out the pages of zeros, if the hashes are known, so that those take up no memory.
void copy_onto_zeros(std::string_view bytes, PageHashes hashes, char* into);
std::vector<PageHash> hashes_of(std::string_view bytes);
bool equal_in_parallel(std::string_view a, std::string_view b);
bool same_bytes(const Blob& a, const Blob& b);

}  // namespace clshadow
