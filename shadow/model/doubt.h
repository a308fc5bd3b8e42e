#pragma once

#include <cstdint>
#include <string_view>

namespace clshadow {

// Why a launch that differs is inconclusive.
enum class Doubt : uint8_t {
  none,
  chaotic,
  atomic_order,
  not_measured,
  no_types,
  concurrent_write,
  local_size,
  sub_group_width,
  addresses,
  shadow_disputed,
  suppressed,
};

std::string_view doubt_name(Doubt doubt);
// For a reason as results name it; empty if the name is not known.
std::string_view doubt_meaning(std::string_view name);

}  // namespace clshadow
