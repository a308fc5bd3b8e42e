#include "shadow/system/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "shadow/system/descriptor.h"
#include "shadow/system/environment.h"
#include "shadow/system/memory_file.h"

namespace clshadow {
fs::path path_of(std::string_view text) { return text; }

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

std::string read_start(const fs::path& path, size_t size) {
  return read_at(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)).get(), size);
}

bool write_file_atomically(const fs::path& path, std::string_view bytes) {
  if (!within_file_size_limit(bytes.size())) return false;
  std::string partial = path.string() + ".partial-XXXXXX";
  const Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  if (!file) return false;
  if (write_all(file.get(), bytes) && rename(partial.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  unlink(partial.c_str());
  errno = cause;
  return false;
}

bool make_private_folder(const fs::path& path) {
  mkdir(path.c_str(), 0700);
  struct stat facts {};
  return lstat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
         access(path.c_str(), W_OK) == 0;
}

std::vector<fs::path> cache_roots() {
  std::vector<fs::path> roots;
  if (const auto cache = variable("XDG_CACHE_HOME")) roots.push_back(fs::path(*cache) / "clshadow");
  if (const auto home = variable("HOME")) roots.push_back(fs::path(*home) / ".cache/clshadow");
  roots.push_back(fs::path(variable("TMPDIR").value_or("/tmp")) /
                  ("clshadow-" + std::to_string(geteuid())));
  return roots;
}

FolderLock::FolderLock(const fs::path& folder, Patience patience) {
  const auto opened =
      std::make_shared<Descriptor>(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const bool waits = patience == Patience::waits;
  // Some network file systems have no locks, and that is no reason to lose a capture.
  if (*opened && (flock(opened->get(), waits ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 || waits))
    // Closing is not enough while a forked child has the descriptor too.
    held_ = std::shared_ptr<void>(opened.get(), [opened](void*) { flock(opened->get(), LOCK_UN); });
}

void write_to_standard_error(std::string_view text) {
  sigset_t pipe_signal;
  sigset_t previous;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous);
  const timespec at_once{};
  if (!write_all(STDERR_FILENO, text) && errno == EPIPE)
    sigtimedwait(&pipe_signal, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

}  // namespace clshadow
