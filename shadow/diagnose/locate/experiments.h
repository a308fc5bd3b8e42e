#pragma once

#include "shadow/diagnose/kernel/audit_kernel.h"

// Where did it first go wrong? These only explain a finding; they never change the verdict.
namespace clshadow {

// `primary_repeats`: the primary goes wrong each time, so its own runs can be asked.
Attribution attribute_to_groups(const Subject& subject, const Writers& writers,
                                bool primary_repeats, const Runner& runner);
Probed compare_layouts(const Subject& subject, const Runner& runner);
// `is_steady`: the fault gives the same values each time, so a probe must not change them.
Probed compare_local_memory(const Subject& subject, const Triple& group, bool is_steady,
                            const Runner& runner);
Probed compare_assignments(const Subject& subject, const Writers& writers, const Runner& runner);

// The writers of the subject's wrong values, in their order. Values without one are left out.
std::vector<const Step*> writers_in_order(const Subject& subject, const Writers& writers);

}  // namespace clshadow
