#pragma once

#include <span>

#include "shadow/source/instrument/control.h"
#include "shadow/source/instrument/slices.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// Memory shared with an instrumented kernel. What the kernel wrote there survives its crash.
class ControlBlock {
 public:
  // With room for `records` of trace. Throws std::system_error.
  ControlBlock(const Launch& launch, const ControlHeader& header, uint32_t records = 0);

  [[nodiscard]] Blob blob() const;
  [[nodiscard]] uint32_t mark(uint32_t site) const;
  [[nodiscard]] std::span<const TraceRecord> trace() const;
  // The share of the room for records that is used.
  [[nodiscard]] double load() const;
  // Whether a run that completed lost records, as a driver does that runs work-items in vector
  // lanes.
  [[nodiscard]] bool lost_records(const Range& range) const;

 private:
  uint32_t capacity_;
  Descriptor file_;
  Mapping mapping_;
};

// Makes the header and the range run one box of the launch.
void restrict_to(const Box& box, ControlHeader& header, Range& range);

}  // namespace clshadow
