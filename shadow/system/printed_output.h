#pragma once

#include <string>

namespace clshadow {

// Takes this process's standard output, where drivers put what kernels print.
class PrintedOutput {
 public:
  explicit PrintedOutput(size_t limit);

  // All since the last call, up to a limit.
  std::string take() const;

 private:
  bool is_ready_ = false;
};

}  // namespace clshadow
