#pragma once

#include <atomic>
#include <vector>

#include "shadow/execute/executor/fenced_memory.h"
#include "shadow/model/blob.h"

namespace clshadow {

// An allocation whose contents are kept from job to job, and known by their hashes. It is read-only
// except in the huge pages that a job is seen to write, so only those need looking at afterwards.
class KeptMemory {
 public:
  explicit KeptMemory(size_t size);

  // Copies in the pages that differ.
  void fill(const Blob& contents);
  // Makes these pages writable at once, and the others when they are first written to.
  void expect_writes(std::span<const uint32_t> pages);
  void expect_writes_anywhere();
  // After a run, works out the hashes again.
  void settle();
  // Lets no stray write of another job's get in.
  void put_aside() { expect_writes({}); }

  [[nodiscard]] const FencedMemory& memory() const { return memory_; }
  // Empty from `fill` until `settle`.
  [[nodiscard]] PageHashes hashes() const { return is_settled_ ? hashes_ : PageHashes(); }

  // Catches the first writes to these, and lets any other fault end the process. No kernel may be
  // running.
  static void watch(std::vector<KeptMemory*> in_use);

 private:
  static bool on_fault(uintptr_t address);
  [[nodiscard]] std::vector<bool> blocks_of(std::span<const uint32_t> pages) const;
  void set_writable(const std::vector<bool>& wanted);
  bool protect(size_t first, size_t count, bool writable);

  FencedMemory memory_;
  std::vector<PageHash> hashes_;
  bool is_settled_ = true;
  // One for each huge page. The last, if it is not whole, holds the margin and is always writable.
  std::vector<std::atomic<bool>> writable_;
};

}  // namespace clshadow
