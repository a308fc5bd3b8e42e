#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clshadow {

namespace fs = std::filesystem;

// The whole of a regular file; nothing if it is unreadable or larger than `limit`.
std::optional<std::string> read_file(const fs::path& path, uint64_t limit = UINT64_MAX);
bool write_all(int descriptor, std::string_view bytes);
// Readers see the old file or the whole new one. On failure errno says why.
bool write_file_atomically(const fs::path& path, std::string_view bytes, unsigned mode = 0600);
// The system's words for errno.
std::string error_text();
// The same with a remedy, after a failure to write under the `out` folder.
std::string write_error_text();

}  // namespace clshadow
