#pragma once

#include <string_view>

#include "layer/intercept/wrapper.h"
#include "layer/record/launch_choice.h"

namespace clshadow {

// Null unless the function is one of these five. The extension is provisional, and its headers'
// types have changed from version to version.
template <auto Create, auto Retain, auto Release, auto RecordLaunch, auto Enqueue>
void* wrap_command_buffer_call(std::string_view name, void* function) {
  using Sizes = const size_t*;
  if (name == "clCreateCommandBufferKHR")
    return Wrapper<Create, void*, cl_uint, const cl_command_queue*, void*, cl_int*>::wrap(function);
  if (name == "clRetainCommandBufferKHR") return Wrapper<Retain, cl_int, void*>::wrap(function);
  if (name == "clReleaseCommandBufferKHR") return Wrapper<Release, cl_int, void*>::wrap(function);
  if (name == "clCommandNDRangeKernelKHR")
    return Wrapper<RecordLaunch, cl_int, void*, cl_command_queue, void*, cl_kernel, cl_uint, Sizes,
                   Sizes, Sizes, cl_uint, const cl_uint*, cl_uint*, void*>::wrap(function);
  if (name == "clEnqueueCommandBufferKHR")
    return Wrapper<Enqueue, cl_int, cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*,
                   cl_event*>::wrap(function);
  return nullptr;
}

// One for each launch, in the order in which they were recorded. They are given only once.
std::vector<LaunchReceipt> receipts_of_last_run(void* buffer);

}  // namespace clshadow
