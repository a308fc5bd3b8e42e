#pragma once

#include <tuple>

#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {

inline bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

// The application's allocations come first: when a call fails for lack of memory while snapshots
// hold some, give that back and call again.
template <class Call>
cl_int retry_if_out_of_memory(Call call) {
  const cl_int status = call();
  if (!is_out_of_memory(status)) return status;
  bool freed = false;
  if (Recorder* running = running_recorder()) quietly([&] { freed = running->give_back_memory(); });
  return freed ? call() : status;
}

// The same for a function that returns an object, and its status through its last parameter.
template <auto Entry, class... Arguments>
auto create_with_retry(Arguments... arguments) {
  std::tuple<Arguments...> forwarded(arguments...);
  cl_int status = CL_SUCCESS;
  cl_int* status_out = std::exchange(std::get<sizeof...(Arguments) - 1>(forwarded), &status);
  decltype((driver.*Entry)(arguments...)) created = nullptr;
  retry_if_out_of_memory([&] {
    created = std::apply(driver.*Entry, forwarded);
    return status;
  });
  if (status_out) *status_out = status;
  return created;
}

}  // namespace clshadow
