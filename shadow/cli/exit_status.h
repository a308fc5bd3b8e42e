#pragma once

#include <stdexcept>

#include "config/settings.h"
#include "shadow/model/finding.h"

namespace clshadow {

inline constexpr int kSuccess = 0;
inline constexpr int kNeedsMending = 1;
inline constexpr int kWrongCall = 2;
inline constexpr int kFindings = 86;
inline constexpr int kTooFewChecked = 87;
inline constexpr int kToolFailed = 88;

// Ends the command with kWrongCall. The text gives the cause and the remedy.
struct WrongCall : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The status that these counts earn. Says why on standard error, unless the summary already has.
int status_of(const Summary& total, bool is_complete, const Settings& settings);

}  // namespace clshadow
