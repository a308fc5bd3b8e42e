#include "shadow/system/files.h"

#include <windows.h>

#include <cerrno>
#include <fstream>

#include "shadow/model/text.h"
#include "shadow/system/environment.h"

namespace clshadow {
namespace {

bool fail_as_system_says(DWORD error) {
  errno = error == ERROR_DISK_FULL || error == ERROR_HANDLE_DISK_FULL ? ENOSPC
          : error == ERROR_PATH_NOT_FOUND                             ? ENOENT
                                                                      : EACCES;
  return false;
}

}  // namespace

// Our own text is UTF-8. An application's may be in the system's code page.
fs::path path_of(std::string_view text) {
  std::wstring converted(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  int length =
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, converted.data(), size);
  if (length == 0)
    length = MultiByteToWideChar(CP_ACP, 0, text.data(), size, converted.data(), size);
  return converted.substr(0, length);
}

std::optional<std::string> read_file(const fs::path& path, uint64_t limit) {
  std::error_code error;
  const uint64_t size = fs::is_regular_file(path, error) ? fs::file_size(path, error) : UINT64_MAX;
  if (size == UINT64_MAX || size > limit) {
    errno = size != UINT64_MAX ? EFBIG : fs::is_directory(path, error) ? EISDIR : ENOENT;
    return std::nullopt;
  }
  std::string bytes = read_start(path, size);
  return bytes.size() == size ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string read_start(const fs::path& path, size_t size) {
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(static_cast<size_t>(file.gcount()));
  return bytes;
}

bool write_file_atomically(const fs::path& path, std::string_view bytes) {
  constexpr size_t kMostAtOnce = size_t{1} << 30;
  const fs::path partial = fs::path(path) += cat(".partial-", GetCurrentThreadId());
  std::ofstream file(partial, std::ios::binary);
  for (; file && !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), kMostAtOnce)))
    file << bytes.substr(0, kMostAtOnce);
  file.close();
  if (file && MoveFileExW(partial.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING)) return true;
  const DWORD error = GetLastError();
  DeleteFileW(partial.c_str());
  return fail_as_system_says(error);
}

// A folder takes its rights from the one that it is in.
bool make_private_folder(const fs::path& path) {
  std::error_code ignored;
  fs::create_directory(path, ignored);
  return fs::is_directory(path, ignored);
}

std::vector<fs::path> cache_roots() {
  std::vector<fs::path> roots;
  for (const char* name : {"LOCALAPPDATA", "TEMP"})
    if (const auto folder = variable(name)) roots.push_back(path_of(*folder) / "clshadow");
  return roots;
}

// Only files can be locked. This one lies beside the folder.
FolderLock::FolderLock(const fs::path& folder, Patience patience) {
  HANDLE file = CreateFileW((fs::path(folder) += ".lock").c_str(), GENERIC_READ | GENERIC_WRITE,
                            FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_ALWAYS,
                            FILE_ATTRIBUTE_HIDDEN, nullptr);
  if (file == INVALID_HANDLE_VALUE) {
    fail_as_system_says(GetLastError());
    return;
  }
  const std::shared_ptr<void> opened(file, CloseHandle);
  const bool waits = patience == Patience::waits;
  OVERLAPPED start{};
  if (LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | (waits ? 0 : LOCKFILE_FAIL_IMMEDIATELY), 0, 1, 0,
                 &start) ||
      waits)
    held_ = opened;
}

void write_to_standard_error(std::string_view text) {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), static_cast<DWORD>(text.size()), &written,
            nullptr);
}

}  // namespace clshadow
