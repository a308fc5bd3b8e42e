#pragma once

#include <memory>

#include "layer/objects/registry.h"
#include "shadow/opencl/api.h"

namespace clshadow {

using SharedEvent = std::shared_ptr<const EventHandle>;

// Whatever waits for a launch must also wait for the snapshot behind it. So the application gets
// the snapshot's event, and its questions are answered from the kernel's. Adds a reference.
cl_event stand_in_for(const SharedEvent& kernel, const SharedEvent& snapshot) noexcept;

// The kernel's event, by the event that stands in for it.
Registry<cl_event, const EventHandle>& stand_ins();

// The status that the application is told: not complete until the snapshot is.
cl_int status_of_launch(cl_event kernel, cl_event snapshot);
cl_int execution_status(cl_event event);

}  // namespace clshadow
