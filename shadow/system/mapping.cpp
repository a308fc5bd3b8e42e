#include "shadow/system/mapping.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>

namespace clshadow {

Mapping::Mapping(size_t size, int protection, int flags, int descriptor, uint64_t offset,
                 void* address) {
  void* mapped = mmap(address, size, protection, flags, descriptor, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) return;
  data_ = static_cast<char*>(mapped);
  size_ = size;
}

Mapping::~Mapping() {
  if (data_) munmap(data_, size_);
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

bool within_file_size_limit(uint64_t size) {
  if (size <= file_size_limit()) return true;
  errno = EFBIG;
  return false;
}

Descriptor memory_file(const char* purpose, uint64_t size) {
  if (!within_file_size_limit(size)) return {};
  Descriptor file(memfd_create(purpose, MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0) return {};
  return file;
}

}  // namespace clshadow
