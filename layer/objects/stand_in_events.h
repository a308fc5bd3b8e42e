#pragma once

#include <memory>

#include "layer/objects/registry.h"
#include "shadow/opencl/api.h"

namespace clshadow {

using SharedEvent = std::shared_ptr<const EventHandle>;

// Whatever waits for a launch must also wait for the snapshot behind it. So the application gets
// the snapshot's event, and its questions are answered from the kernel's. Adds a reference.
cl_event stand_in_for(const SharedEvent& kernel, const SharedEvent& snapshot) noexcept;

struct StandIn {
  SharedEvent kernel;
  // Owned, so that the driver cannot give its handle to another event while the entry lasts.
  SharedEvent snapshot;
};

// By the event that the application has.
Registry<cl_event, const StandIn>& stand_ins();
// Null unless `event` stands in for a kernel's.
SharedEvent kernel_event_behind(cl_event event);

// A callback may ask about an event that the application has already released, so it holds the
// entry until it has run. An event that is no stand-in gets kNoHold.
using CallbackHold = uint64_t;
inline constexpr CallbackHold kNoHold = 0;
CallbackHold hold_for_callback(cl_event event) noexcept;
// Does nothing the second time.
void release_hold(CallbackHold hold) noexcept;
// Some drivers never call back for a cancelled command, whose hold would keep its kernel, queue and
// context alive for ever.
void release_holds_of_failed_launches() noexcept;

// The status that the application is told: not complete until the snapshot is.
cl_int status_of_launch(cl_event kernel, cl_event snapshot);
cl_int execution_status(cl_event event);

}  // namespace clshadow
