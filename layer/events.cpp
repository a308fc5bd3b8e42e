#include "layer/events.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "layer/hooks.h"
#include "layer/registry.h"

namespace clshadow {
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

// The kernel's event, by the event that stands in for it.
Registry<cl_event, const EventHandle>& stand_ins() {
  return immortal<Registry<cl_event, const EventHandle>>();
}

struct UserEvents {
  std::atomic<int> unset = 0;
};

int& callback_depth() {
  thread_local int depth = 0;
  return depth;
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

cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* value,
                                  size_t* size_out) {
  const SharedEvent kernel = stand_ins().find(event);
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
  const SharedEvent kernel = stand_ins().find(event);
  if (kernel) status_of_launch(kernel->get(), event);
  return driver.clGetEventProfilingInfo(kernel ? kernel->get() : event, name, capacity, value,
                                        size_out);
}

struct Callback {
  EventCallback function;
  void* data;
};

void CL_CALLBACK run_callback(cl_event event, cl_int status, void* raw) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(raw));
  ++callback_depth();
  callback->function(event, status, callback->data);
  --callback_depth();
  stand_ins().release(event);
}

cl_int CL_API_CALL set_event_callback(cl_event event, cl_int trigger, EventCallback function,
                                      void* data) {
  std::unique_ptr<Callback> callback(function ? new (std::nothrow) Callback{function, data}
                                              : nullptr);
  if (!callback) return driver.clSetEventCallback(event, trigger, function, data);
  // The callback may ask about an event that the application has already released.
  stand_ins().retain(event);
  const cl_int status = driver.clSetEventCallback(event, trigger, run_callback, callback.get());
  if (status == CL_SUCCESS)
    std::ignore = callback.release();
  else
    stand_ins().release(event);
  return status;
}

void user_event_created(cl_event event, cl_context /*context*/, cl_int* /*status*/) {
  if (event) ++immortal<UserEvents>().unset;
}

void user_event_set(cl_int status, cl_event /*event*/, cl_int /*value*/) {
  if (status == CL_SUCCESS) --immortal<UserEvents>().unset;
}

}  // namespace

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

bool is_in_callback() { return callback_depth() > 0; }

bool may_wait_for_device() { return !is_in_callback() && immortal<UserEvents>().unset == 0; }

void hook_events(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateUserEvent, user_event_created>(table);
  observe<&Table::clSetUserEventStatus, user_event_set>(table);
  count_references<&Table::clRetainEvent, &Table::clReleaseEvent, stand_ins>(table);
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clSetEventCallback = set_event_callback;
}

}  // namespace clshadow
