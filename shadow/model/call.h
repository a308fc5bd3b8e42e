#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace clshadow {

// The layer knows only the module and the offset. The checker looks the rest up for a report.
struct Frame {
  std::string module;
  // Inside the call instruction, in the module's own addresses.
  uint64_t offset = 0;
  std::string function;
  std::string file;
  uint32_t line = 0;
};

// One call of the application's, with its stack from the inside out.
struct Call {
  std::string function;
  int32_t status = 0;
  std::vector<Frame> stack;
};

using SharedCall = std::shared_ptr<const Call>;

// Equal for calls from the same places, in any order. A place is a line where that is known.
std::string sites_of(const std::vector<Call>& calls);

}  // namespace clshadow
