#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <future>
#include <string_view>
#include <thread>
#include <vector>

// One core moves only a fraction of what memory can.
namespace clshadow {

// Calls `work(from, to)` on pieces of `size` bytes that start at multiples of `unit`, at the same
// time if they are large. Gives the results in order.
template <class Work>
auto in_pieces(size_t size, size_t unit, Work work) {
  constexpr size_t kSmallestPiece = size_t{2} << 20;
  static const size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  const size_t count = std::clamp<size_t>(size / kSmallestPiece, 1, most);
  const size_t step = (size / count / unit + 1) * unit;
  std::vector<std::future<decltype(work(0, 0))>> others;
  // Where no thread can be had, a piece runs when its result is asked for.
  for (size_t from = step; from < size; from += step)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, from,
                                std::min(from + step, size)));
  std::vector<decltype(work(0, 0))> results;
  results.push_back(work(0, std::min(step, size)));
  for (auto& other : others) results.push_back(other.get());
  return results;
}

inline void copy_in_parallel(std::string_view bytes, char* into) {
  in_pieces(bytes.size(), 4096, [&](size_t from, size_t to) {
    return std::memcpy(into + from, bytes.data() + from, to - from);
  });
}

inline bool equal_in_parallel(std::string_view a, std::string_view b) {
  const auto piece_differs = [&](size_t from, size_t to) {
    return a.substr(from, to - from) != b.substr(from, to - from);
  };
  // Buffers that differ mostly do so at once.
  return a.size() == b.size() && !piece_differs(0, 4096) &&
         std::ranges::count(in_pieces(a.size(), 4096, piece_differs), true) == 0;
}

}  // namespace clshadow
