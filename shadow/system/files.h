#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clshadow {

namespace fs = std::filesystem;

// Use this for text from outside: on Windows, some compilers' paths do not take UTF-8.
fs::path path_of(std::string_view text);

// The whole of a regular file; nothing if it is unreadable or larger than `limit`.
std::optional<std::string> read_file(const fs::path& path, uint64_t limit = UINT64_MAX);
// Up to so many bytes; empty if it is unreadable.
std::string read_start(const fs::path& path, size_t size);

// Readers see the old file or the whole new one. On failure errno says why.
bool write_file_atomically(const fs::path& path, std::string_view bytes);

// Makes it if need be. False unless it is the user's own, and writable.
bool make_private_folder(const fs::path& path);

// Where programs keep caches for this user, and then where they may if that fails. Each is ours.
std::vector<fs::path> cache_roots();

// Keeps other processes of ours out of a folder.
class FolderLock {
 public:
  enum class Patience : uint8_t { waits, gives_up };

  FolderLock() = default;
  FolderLock(const fs::path& folder, Patience patience);
  explicit operator bool() const { return held_ != nullptr; }

 private:
  std::shared_ptr<void> held_;
};

// With no risk of a signal if nobody reads it.
void write_to_standard_error(std::string_view text);

// The system's words for errno.
std::string error_text();
// The same with a remedy, after a failure to write under the `out` folder.
std::string write_error_text();

}  // namespace clshadow
