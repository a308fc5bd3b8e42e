#pragma once

#include "shadow/diagnose/verdict.h"
#include "shadow/model/finding.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Everything but its origin, its capture and how to silence it.
Finding make_finding(const Subject& subject, const Evidence& evidence, const Verdict& verdict);

}  // namespace clshadow
