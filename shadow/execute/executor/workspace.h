#pragma once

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

 private:
  struct Area {
    Mapping mapping;
    std::span<char> front_margin;
    std::span<char> data;
    std::span<char> back_margin;
  };

  static void place(Area& area, size_t size);

  std::vector<Area> areas_;
  size_t used_ = 0;
};

}  // namespace clshadow
