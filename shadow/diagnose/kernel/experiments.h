#pragma once

#include "shadow/diagnose/evidence.h"
#include "shadow/replay/subject.h"

// The experiments on a kernel. audit_kernel.cpp says when each runs.
namespace clshadow {

struct KernelResult {
  std::vector<Fault> faults;
  // Why the experiment could not come to its end. It completes "because ...".
  std::string gap;
};

KernelResult examine_source(const Subject& subject);

// These build on the engine's first run.
KernelResult vary_order(const Subject& subject, const EngineReport& first, const Runner& runner);
KernelResult vary_open_values(const Subject& subject, const EngineReport& first,
                              const Runner& runner);
KernelResult vary_sub_group_width(const Subject& subject, const EngineReport& first,
                                  const Runner& runner);
KernelResult examine_aliasing(const Subject& subject, const EngineReport& first,
                              const Runner& runner);

// These ask the shadow.
KernelResult vary_vendor_macros(const Subject& subject, const Runner& runner);
KernelResult vary_local_size(const Subject& subject, const Runner& runner);

// The faults that a run of the engine has shown for certain: the first of each cause.
std::vector<Fault> certain_faults(const Subject& subject, const EngineReport& report);
Fault fault_of(const Subject& subject, const Sighting& sighting);
// Whether two finished runs differ in most of the values in which the devices do.
bool accounts_for_difference(const Subject& subject, const EngineReport& a, const EngineReport& b);
// "out[4] and 12 more change", or nothing if two finished runs have the same output.
std::string change_between(const Subject& subject, const EngineReport& a, const EngineReport& b);

}  // namespace clshadow
