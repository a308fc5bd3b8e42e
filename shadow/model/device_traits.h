#pragma once

#include <string_view>

// Ways in which a device differs from a desktop's. They are listed among Device::extensions, so a
// capture that has none of them describes an ordinary device.
namespace clshadow::trait {

inline constexpr std::string_view kBigEndian = "clshadow_big_endian";
inline constexpr std::string_view kEmbeddedProfile = "clshadow_embedded_profile";
// The type does not round to nearest, or has no infinities and NaNs.
inline constexpr std::string_view kReducedFloat = "clshadow_reduced_float";
inline constexpr std::string_view kReducedHalf = "clshadow_reduced_half";
inline constexpr std::string_view kFlushesHalf = "clshadow_flushes_half";

}  // namespace clshadow::trait
