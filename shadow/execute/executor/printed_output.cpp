#include "shadow/execute/executor/printed_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "shadow/execute/job.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// The file cannot grow, so a kernel that prints without end does not fill the memory.
PrintedOutput::PrintedOutput() {
  const Descriptor file(memfd_create("clshadow-printed", MFD_ALLOW_SEALING));
  is_ready_ = file && ftruncate(file.get(), kMostPrintedBytes) == 0 &&
              fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW) == 0 &&
              dup2(file.get(), STDOUT_FILENO) >= 0;
}

std::string PrintedOutput::take() const {
  std::fflush(stdout);
  const off_t size = is_ready_ ? lseek(STDOUT_FILENO, 0, SEEK_CUR) : 0;
  if (size <= 0) return {};
  std::string text(static_cast<size_t>(size), '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(pread(STDOUT_FILENO, text.data(), text.size(), 0), 0)));
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  std::clearerr(stdout);
  return text;
}

}  // namespace clshadow
