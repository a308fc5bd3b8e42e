#include <cerrno>
#include <system_error>

#include "shadow/system/files.h"

namespace clshadow {

std::string error_text() { return std::generic_category().message(errno); }

std::string write_error_text() {
  const bool is_over_limit = errno == EFBIG;
  return error_text() + (is_over_limit
                             ? "; raise `ulimit -f`"
                             : "; set `out` (CLSHADOW_OUT) to a writable folder with free space");
}

}  // namespace clshadow
