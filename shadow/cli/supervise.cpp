#include "shadow/cli/supervise.h"

#include <system_error>

#include "shadow/cli/checker_watch.h"
#include "shadow/cli/exit_status.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/system/application.h"
#include "shadow/system/descriptor.h"

namespace clshadow {
namespace {

// One line on a terminal. The cursor stays at its start, so that a finding writes over it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) {
    if (on_terminal_ && std::exchange(shown_, text) != text)
      write_all(kStandardError, cat("\033[K", text, '\r'));
  }

 private:
  bool on_terminal_ = is_terminal(kStandardError) && variable("TERM") != "dumb";
  std::string shown_;
};

// Checkers leave their application at once, and so become our children.
void wait_for_checkers() {
  CheckerWatch watch;
  ProgressLine line;
  for (auto progress = watch.look(); progress.busy > 0; progress = watch.look()) {
    line.show(cat("clshadow: done with ", progress.concluded, " of ",
                  counted(progress.launches, "launch"), "..."));
    if (Application::is_interrupted_within(Seconds(0.1))) {
      watch.kill_all();
      return log_warning("interrupted before the checks had ended");
    }
  }
}

Application started(const std::vector<std::string>& command, const Environment& environment) {
  try {
    return {command, environment};
  } catch (const std::system_error& error) {
    throw WrongCall(cat("cannot run `", command[0], "`: ", error.code().message()));
  }
}

}  // namespace

int supervise(const std::vector<std::string>& command, const Environment& environment) {
  const int status = started(command, environment).wait();
  wait_for_checkers();
  return status;
}

}  // namespace clshadow
