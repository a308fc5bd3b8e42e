#pragma once

#include <memory>
#include <string_view>

#include "shadow/model/byte_set.h"

namespace clshadow {

// Has the system note writes to some of this process's memory. The writer gets no signal and no
// error, but its first write to each watched page takes about a microsecond. It needs Linux 6.7 and
// a process with no seccomp filter. Without them, all memory counts as written.
class WriteWatch {
 public:
  explicit WriteWatch(std::string_view memory);
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;
  ~WriteWatch();

  // Watches the system's pages that this part of the memory touches, until they are written to.
  void watch(std::string_view part) const;
  // The parts of the memory that have surely stayed as they were when they were watched.
  [[nodiscard]] ByteSet untouched() const;
  // In a forked child, whose copy would keep the parent's memory watched.
  void abandon() const;

 private:
  struct Handle;

  const std::string_view memory_;
  const std::unique_ptr<Handle> handle_;
};

}  // namespace clshadow
