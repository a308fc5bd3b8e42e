#include "shadow/model/pages.h"

#include <array>
#include <cstring>
#include <numeric>
#include <string>

namespace clshadow {
namespace {

// Each word goes through SplitMix64's one-to-one mixer, after an offset for its place.
template <class Vector>
[[gnu::always_inline]] inline uint64_t sum_of_mixed_words(const char* page) {
  constexpr uint64_t kOffset = 0x6c8e9cf570932bd5;
  // The multiplications keep the processor from reading far enough ahead by itself. More reads can
  // be on their way to the second cache than to the first, and more still from several places.
  constexpr size_t kStreamBytes = kPageBytes / 4;
  constexpr size_t kAhead = 2048;
  constexpr int kToSecondCache = 2;
  constexpr size_t kWordBytes = 8;
  std::array<uint64_t, sizeof(Vector) / kWordBytes> lanes{};
  for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = i * kOffset;
  Vector places;
  std::memcpy(&places, lanes.data(), sizeof places);
  Vector sums{};
  for (size_t at = 0; at < kStreamBytes; at += sizeof(Vector), places += lanes.size() * kOffset) {
    // Each stream goes on in the next page.
    const size_t ahead = at + kAhead + (at + kAhead < kStreamBytes ? 0 : kPageBytes - kStreamBytes);
#pragma GCC unroll 4
    for (size_t stream = 0; stream < kPageBytes; stream += kStreamBytes) {
      if (lanes.size() > 1) __builtin_prefetch(page + stream + ahead, 0, kToSecondCache);
      Vector words;
      std::memcpy(&words, page + stream + at, sizeof words);
      words += places + stream / kWordBytes * kOffset;
      words = (words ^ words >> 30) * 0xbf58476d1ce4e5b9;
      words = (words ^ words >> 27) * 0x94d049bb133111eb;
      sums += words ^ words >> 31;
    }
  }
  std::memcpy(lanes.data(), &sums, sizeof sums);
  return std::accumulate(lanes.begin(), lanes.end(), uint64_t{0});
}

#ifdef __x86_64__
using FourWords [[gnu::vector_size(32)]] = uint64_t;
using EightWords [[gnu::vector_size(64)]] = uint64_t;

[[gnu::target("avx2")]] uint64_t sum_with_avx2(const char* page) {
  return sum_of_mixed_words<FourWords>(page);
}

// No earlier vector unit can multiply 64 bits in one step.
[[gnu::target("avx512dq")]] uint64_t sum_with_avx512(const char* page) {
  return sum_of_mixed_words<EightWords>(page);
}
#endif

uint64_t sum_of_page(const char* page) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) return sum_with_avx512(page);
  if (__builtin_cpu_supports("avx2")) return sum_with_avx2(page);
#endif
  return sum_of_mixed_words<uint64_t>(page);
}

}  // namespace

uint64_t page_hash_bias() {
  static const uint64_t bias = sum_of_page(std::string(kPageBytes, '\0').data());
  return bias;
}

PageHash hash_of_page(std::string_view page) {
  // Much of a large buffer is often unused, and any other page soon fails this.
  static const std::array<char, kPageBytes> zeros{};
  if (std::memcmp(page.data(), zeros.data(), page.size()) == 0) return 0;
  if (page.size() == kPageBytes) return sum_of_page(page.data()) - page_hash_bias();
  std::string whole(page);
  whole.resize(kPageBytes);
  return sum_of_page(whole.data()) - page_hash_bias();
}

std::vector<uint32_t> differing_pages(PageHashes a, PageHashes b) {
  std::vector<uint32_t> pages;
  for (uint32_t page = 0; page < std::max(a.size(), b.size()); ++page)
    if ((a.empty() ? 0 : a[page]) != (b.empty() ? 0 : b[page])) pages.push_back(page);
  return pages;
}

}  // namespace clshadow
