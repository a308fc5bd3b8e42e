#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "shadow/system/files.h"

namespace clshadow {

// A folder under the user's cache that only the user can enter, made if need be.
std::optional<fs::path> cache_folder(std::string_view name);

// Removes the entries that were written longest ago, until the rest fit `limit` bytes. An entry is
// a file, or a whole folder that lies `depth` levels down.
void shrink_cache(const fs::path& folder, uint64_t limit, int depth);

}  // namespace clshadow
