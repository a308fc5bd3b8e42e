#include "shadow/system/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "shadow/system/descriptor.h"
#include "shadow/system/mapping.h"

namespace clshadow {
std::optional<std::string> read_file(const fs::path& path, uint64_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts {};
  if (!file || fstat(file.get(), &facts) != 0) return std::nullopt;
  if (!S_ISREG(facts.st_mode) || static_cast<uint64_t>(facts.st_size) > limit) {
    errno = S_ISDIR(facts.st_mode) ? EISDIR : S_ISREG(facts.st_mode) ? EFBIG : EINVAL;
    return std::nullopt;
  }
  std::string bytes(static_cast<size_t>(facts.st_size), '\0');
  size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t got = read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return std::nullopt;
    if (got == 0) break;
    filled += static_cast<size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool write_file_atomically(const fs::path& path, std::string_view bytes, unsigned mode) {
  if (!within_file_size_limit(bytes.size())) return false;
  std::string partial = path.string() + ".partial-XXXXXX";
  const Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  if (!file) return false;
  if (fchmod(file.get(), mode) == 0 && write_all(file.get(), bytes) &&
      rename(partial.c_str(), path.c_str()) == 0)
    return true;
  const int cause = errno;
  unlink(partial.c_str());
  errno = cause;
  return false;
}

std::string error_text() { return std::generic_category().message(errno); }

std::string write_error_text() {
  const bool is_over_limit = errno == EFBIG;
  return error_text() + (is_over_limit
                             ? "; raise `ulimit -f`"
                             : "; set `out` (CLSHADOW_OUT) to a writable folder with free space");
}

}  // namespace clshadow
