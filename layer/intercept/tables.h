#pragma once

#include "shadow/opencl/api.h"

namespace clshadow {

inline constexpr cl_uint kTableEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

struct Interception {
  // An empty entry stands for that of the next table.
  const cl_icd_dispatch* table;
  cl_uint entries;
};

// Puts our hooks in front of a table of so many entries. It calls no OpenCL and starts nothing. If
// another library of ours is at work in the process, there are no hooks.
Interception intercept(const cl_icd_dispatch& next, cl_uint entries);

// The first table, with its empty entries taken from the second.
cl_icd_dispatch filled_from(const cl_icd_dispatch& table, const cl_icd_dispatch& next);

}  // namespace clshadow
