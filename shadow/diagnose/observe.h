#pragma once

#include "shadow/diagnose/evidence.h"
#include "shadow/judge/judge.h"

namespace clshadow {

struct Observed {
  // With its wrong values and lines filled in.
  Subject subject;
  Observation observation;
  // A whole run of the engine that saw nothing, so that the audit need not make it again.
  std::optional<EngineReport> clean_run;
};

// Judges a launch that has been replayed. What it prints is compared by running it again on the
// primary, since the application's own output cannot be read.
Observed observe(Subject subject, const Runner& runner, Effort effort);

bool may_print(const Subject& subject);
// Whether the launch can leave anything in memory for the host to see.
bool has_output_memory(const Subject& subject);

// For a launch whose memory is known to be the same as in a run that agreed, and that prints
// nothing.
Observation same_memory(const Subject& subject);

// Whether a run has the primary's wrong values or lines: the same fault, if not the same bits.
bool shows_fault(const Subject& subject, const RunResult& run);
// Whether two runs differ in some of what is wrong.
bool differ_at_fault(const Subject& subject, const RunResult& a, const RunResult& b);

}  // namespace clshadow
