#pragma once

#include <memory>

#include "shadow/system/mapping.h"

namespace clshadow {

// Ranges of zeros that take up real memory only where it is reserved. Where a checker can run, they
// are parts of one file that it can map.
class SparseMemory {
 public:
  SparseMemory();
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;
  ~SparseMemory();

  // False once the application has closed the file.
  [[nodiscard]] bool is_usable() const;
  // -1 if there is no file.
  [[nodiscard]] int descriptor() const;

  [[nodiscard]] Mapping map(uint64_t offset, size_t size) const;
  // Turns a lack of memory into an error, not a later crash. `offset` is that of the part.
  [[nodiscard]] bool reserve(uint64_t offset, std::span<char> part) const;
  // Gives back the memory of a range that is about to go.
  static void discard(const Mapping& range);
  // In a forked child, which must not keep the parent's memory alive.
  void abandon() const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace clshadow
