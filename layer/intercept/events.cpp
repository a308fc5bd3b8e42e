#include <algorithm>
#include <vector>

#include "layer/intercept/hooks.h"
#include "layer/objects/stand_in_events.h"
#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* value,
                                  size_t* size_out) {
  const SharedEvent kernel = kernel_event_behind(event);
  const cl_int status =
      driver.clGetEventInfo(kernel ? kernel->get() : event, name, capacity, value, size_out);
  if (!kernel || status != CL_SUCCESS || !value) return status;
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
    *static_cast<cl_int*>(value) = status_of_launch(kernel->get(), event);
  // Our one reference to the kernel's event stands for all of the application's.
  if (name == CL_EVENT_REFERENCE_COUNT)
    *static_cast<cl_uint*>(value) += static_cast<cl_uint>(stand_ins().references(event)) - 1;
  return status;
}

cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, size_t capacity,
                                      void* value, size_t* size_out) {
  const SharedEvent kernel = kernel_event_behind(event);
  if (kernel) status_of_launch(kernel->get(), event);
  return driver.clGetEventProfilingInfo(kernel ? kernel->get() : event, name, capacity, value,
                                        size_out);
}

// A snapshot that failed behind a kernel that did not is no error of the application's.
cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int status = after_waiting(driver.clWaitForEvents(count, events));
  if (status == CL_SUCCESS || !events) return status;
  std::vector<cl_event> own;
  quietly([&] {
    own.assign(events, events + count);
    for (cl_event& event : own)
      if (const SharedEvent kernel = kernel_event_behind(event)) event = kernel->get();
  });
  const bool had_stand_ins = !own.empty() && !std::equal(own.begin(), own.end(), events);
  return had_stand_ins ? driver.clWaitForEvents(count, own.data()) : status;
}

struct Callback {
  EventCallback function;
  void* data;
  cl_event event;
  CallbackHold hold = kNoHold;
};

void CL_CALLBACK run_callback(cl_event /*trigger*/, cl_int status, void* raw) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(raw));
  const CallbackScope scope;
  // An error is the kernel's own, not that of the snapshot behind it.
  if (const SharedEvent kernel = status < 0 ? kernel_event_behind(callback->event) : nullptr)
    if (const cl_int own = execution_status(kernel->get()); own <= CL_COMPLETE) status = own;
  callback->function(callback->event, status, callback->data);
  release_hold(callback->hold);
}

cl_int CL_API_CALL set_event_callback(cl_event event, cl_int trigger, EventCallback function,
                                      void* data) {
  std::unique_ptr<Callback> callback(function ? new (std::nothrow) Callback{function, data, event}
                                              : nullptr);
  if (!callback) return driver.clSetEventCallback(event, trigger, function, data);
  callback->hold = hold_for_callback(event);
  // Only completion has to wait for the snapshot, which keeps the event alive until then.
  const SharedEvent kernel = trigger == CL_COMPLETE ? nullptr : kernel_event_behind(event);
  const cl_int status = driver.clSetEventCallback(kernel ? kernel->get() : event, trigger,
                                                  run_callback, callback.get());
  if (status == CL_SUCCESS)
    std::ignore = callback.release();
  else
    release_hold(callback->hold);
  return status;
}

void user_event_created(cl_event event, cl_context /*context*/, cl_int* /*status*/) {
  if (event) ++unset_user_events();
}

void user_event_set(cl_int status, cl_event /*event*/, cl_int /*value*/) {
  if (status == CL_SUCCESS) --unset_user_events();
}

void event_retained(cl_int status, cl_event event) {
  if (status == CL_SUCCESS) stand_ins().retain(event);
}

// A user event that is released unset, with no command holding it, can block nothing.
cl_int CL_API_CALL release_event(cl_event event) {
  const auto get = driver.clGetEventInfo;
  if (unset_user_events() > 0 &&
      query<cl_command_type>(get, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER &&
      query<cl_uint>(get, event, CL_EVENT_REFERENCE_COUNT) == 1 &&
      execution_status(event) > CL_COMPLETE)
    --unset_user_events();
  stand_ins().release(event);
  return driver.clReleaseEvent(event);
}

}  // namespace

void hook_events(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateUserEvent, user_event_created>(table);
  observe<&Table::clSetUserEventStatus, user_event_set>(table);
  observe<&Table::clRetainEvent, event_retained>(table);
  table.clWaitForEvents = wait_for_events;
  table.clReleaseEvent = release_event;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clSetEventCallback = set_event_callback;
}

}  // namespace clshadow
