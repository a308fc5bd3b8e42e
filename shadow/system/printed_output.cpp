#include "shadow/system/printed_output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "shadow/system/descriptor.h"

namespace clshadow {

// The file cannot grow, so a kernel that prints without end does not fill the memory.
PrintedOutput::PrintedOutput(size_t limit) {
  const Descriptor file(memfd_create("clshadow-printed", MFD_ALLOW_SEALING));
  is_ready_ = file && ftruncate(file.get(), static_cast<off_t>(limit)) == 0 &&
              fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW) == 0 &&
              dup2(file.get(), STDOUT_FILENO) >= 0;
}

std::string PrintedOutput::take() const {
  std::fflush(stdout);
  const off_t size = is_ready_ ? lseek(STDOUT_FILENO, 0, SEEK_CUR) : 0;
  if (size <= 0) return {};
  std::string text = read_at(STDOUT_FILENO, static_cast<size_t>(size));
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  std::clearerr(stdout);
  return text;
}

}  // namespace clshadow
