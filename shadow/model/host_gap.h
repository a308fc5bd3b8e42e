#pragma once

#include <cstdint>
#include <string_view>

namespace clshadow {

// Why some part of the host's calls was not checked.
enum class HostGap : uint8_t {
  extension,
  other_writers,
  too_concurrent,
  no_heap_helper,
  large_host_memory,
  launch_not_recorded,
  kernel_not_traced,
  allowance,
  stored_pointers,
};

std::string_view host_gap_name(HostGap gap);
// Empty for a name that this version does not know.
std::string_view host_gap_meaning(std::string_view name);

}  // namespace clshadow
