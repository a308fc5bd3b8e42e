#pragma once

#include "layer/lifecycle.h"
#include "layer/registry.h"

namespace clshadow {

inline bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

// The application's allocations come first: when a call fails for lack of memory while snapshots
// hold some, give that back and call again.
template <class Call>
cl_int with_room(Call call) {
  const cl_int status = call();
  if (!is_out_of_memory(status)) return status;
  bool freed = false;
  if (Recorder* running = running_recorder()) quietly([&] { freed = running->give_back_memory(); });
  return freed ? call() : status;
}

}  // namespace clshadow
