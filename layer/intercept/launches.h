#pragma once

#include "layer/record/launch_choice.h"

namespace clshadow {

// Passes a launch to the driver, and records or counts it.
cl_int enqueue_launch(const LaunchCall& call);

// clEnqueueTask's arguments as a launch of one work-item.
inline LaunchCall task_call(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
  static constexpr size_t kOne = 1;
  return {queue, kernel, 1, nullptr, &kOne, &kOne, wait_count, wait_list, event, true};
}

}  // namespace clshadow
