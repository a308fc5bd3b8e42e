// The calls through which the host learns that commands have ended, or lets them start.

#include "layer/host/hooks/hooks.h"
#include "layer/host/hooks/uses.h"

namespace clshadow::host {
namespace {

cl_int CL_API_CALL finish(cl_command_queue queue) {
  check_arguments("clFinish", queue);
  Watch* running = running_watch();
  if (!running) return recorded.clFinish(queue);
  // Other threads may enqueue more meanwhile.
  Frontier enqueued;
  running->locked([&] {
    if (const SharedObject known = running->objects.find(queue)) enqueued = known->order->all;
  });
  const cl_int status = recorded.clFinish(queue);
  running->locked([&] { running->learn(std::move(enqueued)); });
  return status;
}

cl_int CL_API_CALL wait_for(cl_uint count, const cl_event* events) {
  Watch* running = running_watch();
  if (!running || !events) return recorded.clWaitForEvents(count, events);
  const std::span list(events, count);
  for (cl_event event : list) check_arguments("clWaitForEvents", event);
  Frontier awaited;
  running->locked([&] {
    for (cl_event event : list)
      if (const SharedObject known = running->objects.find(event)) awaited.add(known->point);
  });
  const cl_int status = recorded.clWaitForEvents(count, events);
  if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    running->locked([&] { running->learn(std::move(awaited)); });
  return status;
}

// The commands behind it are placed first, because they may start before the call returns.
cl_int CL_API_CALL set_user_event(cl_event event, cl_int value) {
  check_arguments("clSetUserEventStatus", event);
  if (Watch* running = value <= CL_COMPLETE ? running_watch() : nullptr)
    running->locked([&] {
      const SharedObject known = running->objects.find(event);
      if (known && known->point->unplaced_waits == 0) running->order.set(known->point, value < 0);
    });
  return recorded.clSetUserEventStatus(event, value);
}

// A function of the application's that the driver calls once `over` has ended.
template <class... Arguments>
struct Notice {
  void(CL_CALLBACK* function)(Arguments..., void*);
  void* data;
  std::shared_ptr<Frontier> over;

  static void CL_CALLBACK run(Arguments... arguments, void* raw) {
    const std::unique_ptr<Notice> notice(static_cast<Notice*>(raw));
    if (Watch* running = running_watch()) running->locked([&] { running->learn(*notice->over); });
    notice->function(arguments..., notice->data);
  }

  // `find` gives `over` under the lock, or null. `set` passes a function and its data to the
  // driver.
  template <class Find, class Set>
  static cl_int install(decltype(function) own, void* own_data, Find find, Set set) {
    std::unique_ptr<Notice> notice;
    if (Watch* running = own ? running_watch() : nullptr)
      running->locked([&] {
        if (auto ended = find(running->objects))
          notice = std::make_unique<Notice>(Notice{own, own_data, std::move(ended)});
      });
    if (!notice) return set(own, own_data);
    const cl_int status = set(run, notice.get());
    if (status == CL_SUCCESS) std::ignore = notice.release();
    return status;
  }
};

cl_int CL_API_CALL set_callback(cl_event event, cl_int trigger,
                                void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  check_arguments("clSetEventCallback", event);
  return Notice<cl_event, cl_int>::install(
      function, data,
      [&](const Objects& objects) {
        const SharedObject known = trigger == CL_COMPLETE ? objects.find(event) : nullptr;
        auto over = known ? std::make_shared<Frontier>() : nullptr;
        if (over) over->add(known->point);
        return over;
      },
      [&](auto... callback) { return recorded.clSetEventCallback(event, trigger, callback...); });
}

// An object outlives its commands, and its sub-buffers' too.
cl_int CL_API_CALL set_destructor(cl_mem memory, void(CL_CALLBACK* function)(cl_mem, void*),
                                  void* data) {
  check_arguments("clSetMemObjectDestructorCallback", memory);
  return Notice<cl_mem>::install(
      function, data,
      [&](const Objects& objects) {
        const SharedObject known = objects.find(memory);
        const bool is_owner = known && known->bytes && known->memory->storage == known->number;
        return is_owner ? known->bytes->uses : nullptr;
      },
      [&](auto... callback) {
        return recorded.clSetMemObjectDestructorCallback(memory, callback...);
      });
}

}  // namespace

void hook_waits(cl_icd_dispatch& table) {
  table.clFinish = finish;
  table.clWaitForEvents = wait_for;
  table.clSetUserEventStatus = set_user_event;
  table.clSetEventCallback = set_callback;
  table.clSetMemObjectDestructorCallback = set_destructor;
}

}  // namespace clshadow::host
