#pragma once

#include <memory>

#include "shadow/opencl/api.h"

namespace clshadow {

using SharedEvent = std::shared_ptr<const EventHandle>;

// Whatever waits for a launch must also wait for the snapshot behind it. So the application gets
// the snapshot's event, and its questions are answered from the kernel's. Adds a reference.
cl_event stand_in_for(const SharedEvent& kernel, const SharedEvent& snapshot) noexcept;

// False when waiting for the device could deadlock: queued work may depend on a user event that
// the application has yet to set, or this thread is the driver's, inside a callback.
bool may_wait_for_device();
bool is_in_callback();

struct CallbackScope {
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};

cl_int execution_status(cl_event event);

}  // namespace clshadow
