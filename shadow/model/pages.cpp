#include "shadow/model/pages.h"

#include <array>
#include <cstring>
#include <string>

#include "shadow/model/blob.h"

namespace clshadow {
namespace {

// Each word goes through SplitMix64's one-to-one mixer, after an offset for its place.
[[gnu::always_inline]] inline uint64_t sum_of_mixed_words(const char* page) {
  uint64_t sum = 0;
  uint64_t place = 0;
  for (size_t at = 0; at < kPageBytes; at += sizeof sum, place += 0x6c8e9cf570932bd5) {
    uint64_t word = load<uint64_t>(page + at) + place;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    sum += word ^ word >> 31;
  }
  return sum;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] uint64_t sum_with_avx2(const char* page) {
  return sum_of_mixed_words(page);
}

// No earlier vector unit can multiply 64 bits in one step.
[[gnu::target("avx512dq")]] uint64_t sum_with_avx512(const char* page) {
  return sum_of_mixed_words(page);
}
#endif

uint64_t sum_of_page(const char* page) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) return sum_with_avx512(page);
  if (__builtin_cpu_supports("avx2")) return sum_with_avx2(page);
#endif
  return sum_of_mixed_words(page);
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
