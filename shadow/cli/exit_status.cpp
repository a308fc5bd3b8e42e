#include "shadow/cli/exit_status.h"

#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/report/merge.h"

namespace clshadow {

int status_of(const Summary& total, bool is_complete, const Settings& settings) {
  const auto fail = [](int status, const std::string& why) {
    log_error(why);
    return status;
  };
  if (skipped_for(total, Skip::bad_setting) > 0)
    return fail(kWrongCall, "a process was given a bad setting, named above");
  if (total.fails()) return kFindings;
  if (!is_complete)
    return fail(kToolFailed,
                "a summary is missing or a results file is damaged, so there is no verdict");
  if (const uint64_t lost = lost_launches(total); lost > 0)
    return fail(kToolFailed, cat("clshadow itself failed on ", counted(lost, "launch")));
  if (settings.mode == Mode::capture)
    return total.captures > 0 ? kSuccess : fail(kTooFewChecked, "no launch was saved");
  if (total.checked() == 0) return fail(kTooFewChecked, "no launch was checked");
  if (static_cast<double>(total.checked()) / static_cast<double>(total.launches) <
      settings.min_checked)
    return fail(kTooFewChecked,
                cat("only ", total.checked(), " of ", counted(total.launches, "launch"),
                    " were checked, and `min_checked` is ", settings.min_checked));
  return kSuccess;
}

}  // namespace clshadow
