#pragma once

#include "shadow/replay/subject.h"
#include "shadow/report/reproducer.h"

// Chooses the values that a test case checks, and how closely.
namespace clshadow {

// The values in `subject.wrong`, each with a tolerance that valid runs meet and the primary misses.
Expectation expect_fault(const Subject& subject, const Runner& runner);
// For a launch with no wrong values: what it writes, where the valid runs and the primary agree.
Expectation expect_output(const Subject& subject, const Runner& runner);

// The part of an expectation that this memory meets.
Expectation met_by(const Memory& memory, Expectation expectation);
// What the test case's own program would conclude.
bool shows_fault(const Memory& memory, const Expectation& expectation);

}  // namespace clshadow
