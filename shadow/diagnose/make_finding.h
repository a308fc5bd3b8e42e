#pragma once

#include "shadow/diagnose/verdict.h"
#include "shadow/model/finding.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Everything but its origin and capture.
Finding make_finding(const Subject& subject, const Evidence& evidence, const Verdict& verdict);

}  // namespace clshadow
