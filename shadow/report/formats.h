#pragma once

#include <string>

#include "shadow/report/merge.h"

// A merged report as a whole document.
namespace clshadow {

// The totals, with a line for each finding and gap.
std::string overview_text(const Report& report);
std::string as_text(const Report& report);
// One page with no script, which loads nothing.
std::string as_html(const Report& report);
// A test case for each kernel, failed by its findings.
std::string as_junit(const Report& report);
// SARIF 2.1.0.
std::string as_sarif(const Report& report);

}  // namespace clshadow
