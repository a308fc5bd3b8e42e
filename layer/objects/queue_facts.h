#pragma once

#include <memory>

#include "shadow/model/launch.h"
#include "shadow/opencl/api.h"

namespace clshadow {

struct QueueFacts {
  cl_command_queue handle = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool in_order = true;
  // Null if the driver does not know the queue.
  std::shared_ptr<const Device> primary;
};

QueueFacts describe_queue(cl_command_queue queue);
bool is_in_order(cl_command_queue queue);
// rusticl 22's clFinish waits only for commands that have not been flushed, and we flush them all.
bool finish_needs_marker();

}  // namespace clshadow
