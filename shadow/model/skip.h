#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clshadow {

// Why a launch was not compared.
enum class Skip : uint8_t {
  no_source,
  not_sampled,
  not_selected,
  captured,
  capture_failed,
  bad_setting,
  bad_capture,
  no_shadow,
  shadow_build_failed,
  shadow_feature,
  shadow_crashed,
  shadow_timeout,
  group_size,
  address_bits,
  byte_order,
  embedded_profile,
  half_support,
  command_buffer,
  usm,
  pipe,
  device_enqueue,
  inline_assembly,
  program_variables,
  svm_pointers,
  svm_atomics,
  unknown_memory,
  aliased_image,
  native_kernel,
  no_output,
  memory_limit,
  snapshot_failed,
  cancelled,
  primary_failed,
  unfinished,
  checker_lost,
  internal_error,
};
inline constexpr size_t kSkipReasons = static_cast<size_t>(Skip::internal_error) + 1;

struct SkipText {
  std::string_view name;
  std::string_view remedy;
};

const SkipText& skip_text(Skip reason);
// The remedy for a reason as results name it; empty if the name is not known.
std::string_view skip_remedy(std::string_view name);

}  // namespace clshadow
