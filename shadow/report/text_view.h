#pragma once

#include <string>
#include <string_view>

#include "shadow/model/finding.h"

// Records as a person reads them. Each result is safe to print and has no final newline.
namespace clshadow {

// What was seen, without the advice for clshadow's user.
std::string facts_text(const Finding& finding);
// `out` is the folder that the finding's capture is relative to.
std::string finding_text(const Finding& finding, std::string_view out);
std::string summary_text(const Summary& summary);
// One side of a PrintedDifference.
std::string printed_text(const std::string& line);
// "global 64x64, local 8x8".
std::string range_text(const Range& range);
// Control characters other than newlines become escapes, so that source cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace clshadow
