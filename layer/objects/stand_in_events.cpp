#include "layer/objects/stand_in_events.h"

#include <algorithm>

#include "layer/never_destroyed.h"
#include "layer/objects/waiting.h"
#include "layer/quietly.h"

namespace clshadow {

Registry<cl_event, const EventHandle>& stand_ins() {
  return never_destroyed<Registry<cl_event, const EventHandle>>();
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
      kernel != snapshot && quietly([&] { stand_ins().add(snapshot->get(), kernel); });
  cl_event event = (stands_in ? snapshot : kernel)->get();
  driver.clRetainEvent(event);
  return event;
}

}  // namespace clshadow
