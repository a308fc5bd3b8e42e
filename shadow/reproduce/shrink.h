#pragma once

#include "shadow/replay/subject.h"
#include "shadow/report/reproducer.h"

namespace clshadow {

// Narrows the test to a small block of work-groups that still shows the fault on the primary.
// Leaves it whole where a part of the launch cannot stand for it.
void shrink(TestCase& test, const Subject& subject, const Runner& runner);

}  // namespace clshadow
