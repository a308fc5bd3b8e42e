#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Large memory is known by the hashes of its pages, so that only those that differ need be moved or
// compared. kernels/device/page_hashes.cl computes the same hashes on a device.
namespace clshadow {

using PageHash = uint64_t;
using PageHashes = std::span<const PageHash>;

inline constexpr size_t kPageBytes = size_t{64} << 10;

constexpr size_t page_count(size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes; }
inline std::string_view page_of(std::string_view bytes, size_t page) {
  return bytes.substr(page * kPageBytes, kPageBytes);
}

// A short page counts as filled up with zeros. A page of zeros has the hash 0, so the hashes of new
// memory are new memory. A change within any one aligned 8 bytes is certain to show.
PageHash hash_of_page(std::string_view page);
// What the hash subtracts to make that of zeros 0.
uint64_t page_hash_bias();

// The numbers of the pages at which two tables of one size differ. An empty one stands for zeros.
std::vector<uint32_t> differing_pages(PageHashes a, PageHashes b);

}  // namespace clshadow
