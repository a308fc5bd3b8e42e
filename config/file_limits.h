#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The layer reads the settings file inside the application, so what a file can cost is bounded.
namespace clshadow {

inline constexpr uint64_t kLargestSettingsFile = uint64_t{16} << 20;
// Keys, table headers and items of lists, together.
inline constexpr size_t kMostSettingsItems = 100'000;
// Parts of a dotted key, and levels of brackets. The parser recurses for each.
inline constexpr size_t kDeepestSetting = 8;
// Further errors are only counted.
inline constexpr size_t kMostSettingsErrors = 20;

// "LINE: what is wrong", if the TOML text is past a limit. One pass, before the parser sees it.
std::optional<std::string> exceeded_limit(std::string_view toml);

}  // namespace clshadow
