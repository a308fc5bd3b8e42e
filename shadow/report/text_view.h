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
// A line for the list behind a summary, with its leading newline. `more` ends it.
std::string listing_row(const Finding& finding, std::string_view more);
// The kernel between backquotes, or else the call.
std::string subject_text(const Finding& finding);
// "3 launches", or "3 calls".
std::string repeats_text(const Finding& finding);
std::string call_text(const Call& call);
// "blur.cl:12".
std::string location_text(const Location& location);
// "main (app.c:41)", or "/usr/bin/app+0x11d4" where there are no symbols.
std::string frame_text(const Frame& frame);
// One side of a PrintedDifference.
std::string printed_text(const std::string& line);
// "global 64x64, local 8x8".
std::string range_text(const Range& range);
// Control characters other than newlines become escapes, so that source cannot drive a terminal.
// C++ names are demangled.
std::string printable(std::string_view raw);

}  // namespace clshadow
