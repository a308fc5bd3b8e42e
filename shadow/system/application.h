#pragma once

#include <string>
#include <vector>

#include "shadow/system/clock.h"
#include "shadow/system/environment.h"

namespace clshadow {

// A program that runs as if the shell had started it. Its orphans become our children, and the
// signals that we get go on to it.
class Application {
 public:
  // Throws std::system_error if the command cannot be run, and std::runtime_error if nothing can.
  Application(std::vector<std::string> command, const Environment& environment);

  // Its exit status, or 128 plus its signal.
  [[nodiscard]] int wait() const;
  // For afterwards. True if the user has asked us to end meanwhile.
  static bool is_interrupted_within(Seconds pause);

 private:
  int pid_ = -1;
};

}  // namespace clshadow
