#include "shadow/execute/executor/kept_memory.h"

#include "shadow/execute/executor/session.h"
#include "shadow/system/own_programs.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

constexpr size_t kPagesInBlock = kHugePageBytes / kPageBytes;

std::vector<KeptMemory*>& watched() {
  static std::vector<KeptMemory*> in_use;
  return in_use;
}

}  // namespace

KeptMemory::KeptMemory(size_t size)
    : hashes_(page_count(size)), writable_((size + kHugePageBytes - 1) / kHugePageBytes) {
  memory_.resize(size);
  for (std::atomic<bool>& block : writable_) block = true;
}

bool KeptMemory::protect(size_t first, size_t count, bool writable) {
  if (!protect_pages({memory_.bytes().data() + first * kHugePageBytes, count * kHugePageBytes},
                     writable ? Protection::write : Protection::read))
    return false;
  for (size_t block = first; block < first + count; ++block) writable_[block] = writable;
  return true;
}

std::vector<bool> KeptMemory::blocks_of(std::span<const uint32_t> pages) const {
  std::vector<bool> blocks(writable_.size());
  for (const uint32_t page : pages) blocks[page / kPagesInBlock] = true;
  return blocks;
}

void KeptMemory::set_writable(const std::vector<bool>& wanted) {
  const size_t whole = memory_.bytes().size() / kHugePageBytes;
  for (size_t first = 0, end = 1; first < whole; first = end++) {
    if (writable_[first] == wanted[first]) continue;
    while (end < whole && wanted[end] == wanted[first]) ++end;
    if (!protect(first, end - first, wanted[first]))
      throw JobFailure(Outcome::Status::failed, "out of memory");
  }
}

void KeptMemory::fill(const Blob& contents) {
  is_settled_ = false;
  memory_.reset_margins();
  const std::vector<uint32_t> pages = differing_pages(hashes_, contents.hashes());
  if (pages.empty()) return;
  set_writable(blocks_of(pages));
  copy_pages(contents.view(), pages, memory_.bytes().data());
  std::ranges::copy(contents.hashes(), hashes_.begin());
}

void KeptMemory::expect_writes(std::span<const uint32_t> pages) { set_writable(blocks_of(pages)); }

void KeptMemory::expect_writes_anywhere() { set_writable(std::vector(writable_.size(), true)); }

void KeptMemory::settle() {
  std::vector<uint32_t> pages;
  for (uint32_t page = 0; page < hashes_.size(); ++page)
    if (writable_[page / kPagesInBlock].load(std::memory_order_relaxed)) pages.push_back(page);
  for_each_page(
      pages, [&](uint32_t page) { hashes_[page] = hash_of_page(page_of(memory_.view(), page)); });
  is_settled_ = true;
}

bool KeptMemory::on_fault(uintptr_t address) {
  return std::ranges::any_of(watched(), [&](KeptMemory* kept) {
    const std::span<char> bytes = kept->memory_.bytes();
    const size_t block = (address - reinterpret_cast<uintptr_t>(bytes.data())) / kHugePageBytes;
    return block < bytes.size() / kHugePageBytes && kept->protect(block, 1, true);
  });
}

void KeptMemory::watch(std::vector<KeptMemory*> in_use) {
  watched() = std::move(in_use);
  if (!watched().empty()) call_on_memory_fault(on_fault);
}

}  // namespace clshadow
