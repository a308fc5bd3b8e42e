#include "layer/objects/stand_in_events.h"

#include <algorithm>
#include <map>

#include "layer/never_destroyed.h"
#include "layer/objects/waiting.h"
#include "layer/quietly.h"

namespace clshadow {
namespace {

struct CallbackHolds {
  std::mutex mutex;
  CallbackHold last = kNoHold;
  std::map<CallbackHold, SharedEvent> events;
};

}  // namespace

Registry<cl_event, const StandIn>& stand_ins() {
  return never_destroyed<Registry<cl_event, const StandIn>>();
}

SharedEvent kernel_event_behind(cl_event event) {
  const auto stand_in = stand_ins().find(event);
  return stand_in ? stand_in->kernel : nullptr;
}

CallbackHold hold_for_callback(cl_event event) noexcept {
  // For an application whose work never pauses.
  constexpr CallbackHold kHoldsBetweenSweeps = 1024;
  const auto stand_in = stand_ins().find(event);
  CallbackHold hold = kNoHold;
  if (!stand_in) return hold;
  quietly([&] {
    auto& holds = never_destroyed<CallbackHolds>();
    const std::lock_guard lock(holds.mutex);
    holds.events.emplace(holds.last + 1, stand_in->snapshot);
    hold = ++holds.last;
    stand_ins().retain(event);
  });
  if (hold % kHoldsBetweenSweeps == 0 && !is_in_callback()) release_holds_of_failed_launches();
  return hold;
}

void release_hold(CallbackHold hold) noexcept {
  if (hold == kNoHold) return;
  auto& holds = never_destroyed<CallbackHolds>();
  std::unique_lock lock(holds.mutex);
  const auto held = holds.events.extract(hold);
  lock.unlock();
  if (held) stand_ins().release(held.mapped()->get());
}

void release_holds_of_failed_launches() noexcept {
  quietly([] {
    auto& holds = never_destroyed<CallbackHolds>();
    // The driver is asked outside the lock, which its callbacks take.
    std::unique_lock lock(holds.mutex);
    const auto events = holds.events;
    lock.unlock();
    for (const auto& [hold, event] : events)
      if (execution_status(event->get()) < CL_COMPLETE) release_hold(hold);
  });
}

// rusticl can mark the snapshot complete, for one who waited, before it marks the kernel.
cl_int status_of_launch(cl_event kernel, cl_event snapshot) {
  const cl_int copied = execution_status(snapshot);
  if (copied == CL_COMPLETE && execution_status(kernel) > CL_COMPLETE && !is_in_callback())
    driver.clWaitForEvents(1, &kernel);
  const cl_int ran = execution_status(kernel);
  if (ran < CL_COMPLETE) return ran;
  return copied > CL_COMPLETE    ? std::max(ran, CL_RUNNING)
         : copied == CL_COMPLETE ? CL_COMPLETE
                                 : ran;
}

cl_int execution_status(cl_event event) {
  cl_int value = CL_COMPLETE;
  const cl_int status = driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof value, &value, nullptr);
  return status == CL_SUCCESS ? value : status;
}

cl_event stand_in_for(const SharedEvent& kernel, const SharedEvent& snapshot) noexcept {
  const bool stands_in =
      kernel != snapshot && quietly([&] {
        stand_ins().add(snapshot->get(), std::make_shared<StandIn>(StandIn{kernel, snapshot}));
      });
  cl_event event = (stands_in ? snapshot : kernel)->get();
  driver.clRetainEvent(event);
  return event;
}

}  // namespace clshadow
