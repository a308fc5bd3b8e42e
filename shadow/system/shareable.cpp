#include "shadow/system/shareable.h"

#include "shadow/system/memory_file.h"
#include "shadow/system/parallel.h"

namespace clshadow {

Blob shareable(std::string_view bytes, PageHashes hashes) {
  constexpr size_t kSmallestShared = size_t{1} << 20;
  if (bytes.size() < kSmallestShared) return Blob(std::string(bytes));
  const auto shared = std::make_shared<std::pair<Descriptor, Mapping>>();
  auto& [file, memory] = *shared;
  const size_t size = hashes.empty() ? bytes.size() : size_with_hashes(bytes.size());
  file = memory_file("clshadow-memory", size);
  memory = Mapping::of_file(file.get(), 0, size, Protection::write);
  if (!memory) return Blob(std::string(bytes));
  copy_onto_zeros(bytes, hashes, memory.data());
  std::span<PageHash> table;
  if (!hashes.empty()) {
    table = hashes_behind(memory.data(), bytes.size());
    std::ranges::copy(hashes, table.begin());
  }
  return {shared, {memory.data(), bytes.size()}, {file.get(), 0}, table};
}

Blob patched(const Blob& base, std::span<const uint32_t> pages, std::string_view contents) {
  const auto memory = std::make_shared<Mapping>(Mapping::copy_of_file(
      base.backing().descriptor, base.backing().offset, size_with_hashes(base.size())));
  if (!*memory) throw std::bad_alloc();
  const std::string_view bytes(memory->data(), base.size());
  const std::span<PageHash> table = hashes_behind(memory->data(), base.size());
  for (size_t i = 0; i < pages.size(); ++i) {
    page_of(contents, i).copy(memory->data() + pages[i] * kPageBytes, kPageBytes);
    table[pages[i]] = hash_of_page(page_of(bytes, pages[i]));
  }
  return {memory, bytes, {.is_reused = base.backing().is_reused}, table};
}

}  // namespace clshadow
