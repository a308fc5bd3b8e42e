#pragma once

#include <optional>
#include <span>
#include <vector>

#include "shadow/execute/job.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// A launch's allocations at the addresses that the application had them at, so that any way of
// storing a pointer stays valid. What lies between and round them is margin.
class OwnAddresses {
 public:
  // Nothing if this process has something else at one of the addresses.
  static std::optional<OwnAddresses> of(const Launch& launch);

  // Of an allocation that has an address.
  static std::span<char> memory(const Allocation& allocation);
  // Each write to a margin is put down to the nearer allocation.
  [[nodiscard]] std::vector<Overrun> overruns(const Launch& launch) const;

 private:
  std::vector<Mapping> mappings_;
  // The allocations, by their addresses.
  std::vector<uint32_t> order_;
};

}  // namespace clshadow
