#include "shadow/system/memory_file.h"

#include <linux/memfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace clshadow {

bool within_file_size_limit(uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

Descriptor memory_file(const char* purpose, uint64_t size) {
  if (!within_file_size_limit(size)) return {};
  // Android's C library has no function for it before version 11.
  Descriptor file(static_cast<int>(syscall(SYS_memfd_create, purpose, MFD_CLOEXEC)));
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0) return {};
  return file;
}

Descriptor memory_file_of(const char* purpose, std::string_view bytes) {
  Descriptor file = memory_file(purpose, 0);
  if (!file || !write_all(file.get(), bytes) || lseek(file.get(), 0, SEEK_SET) != 0) return {};
  return file;
}

}  // namespace clshadow
