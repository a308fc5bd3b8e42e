#pragma once

#include "shadow/diagnose/subject.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/model/finding.h"

namespace clshadow {

// Everything but its origin and capture.
Finding make_finding(const Subject& subject, const Evidence& evidence, const Verdict& verdict);

}  // namespace clshadow
