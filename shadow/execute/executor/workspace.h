#pragma once

#include <optional>
#include <span>
#include <vector>

#include "shadow/execute/job.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// Host memory for a job's allocations, each between margins and then guard pages. It is kept from
// job to job.
class Workspace {
 public:
  // Copies the launch's memory in. Throws JobFailure.
  void fill(const Job& job);
  [[nodiscard]] std::span<char> memory(size_t allocation) const { return areas_[allocation].data; }
  // Writes to the margins since `fill`.
  [[nodiscard]] std::vector<Overrun> overruns() const;
  // From now on, touching a guard page reports it and ends the process.
  void report_guard_faults() const;

 private:
  struct Area {
    Mapping mapping;
    std::span<char> front_margin;
    std::span<char> data;
    std::span<char> back_margin;
  };

  static void place(Area& area, size_t size, Placement placement);
  [[nodiscard]] std::optional<Overrun> locate_fault(const char* address) const;

  std::vector<Area> areas_;
  size_t used_ = 0;
};

}  // namespace clshadow
