#include "layer/snapshot/copy_commands.h"

#include <thread>

#include "layer/objects/stand_in_events.h"

namespace clshadow {
namespace {

constexpr Triple kOrigin{};

template <class Function, class... Arguments>
EventHandle enqueue_at(const SnapshotPlace& place, Function function, Arguments... arguments) {
  const std::span<const cl_event> waits = place.wait_for;
  cl_event event = nullptr;
  const cl_int status =
      function(place.queue.handle, arguments..., static_cast<cl_uint>(waits.size()),
               waits.empty() ? nullptr : waits.data(), &event);
  return EventHandle(status == CL_SUCCESS ? event : nullptr);
}

}  // namespace

EventHandle enqueue_read(const Region& region, const SnapshotPlace& place, char* into) {
  const Region::Source& from = region.source;
  if (from.pointer)
    return enqueue_at(place, region.owner->copy, CL_FALSE, into, from.pointer + from.offset,
                      from.size);
  if (region.image)
    return enqueue_at(place, driver.clEnqueueReadImage, from.memory, CL_FALSE, kOrigin.data(),
                      region.image->extent.data(), 0, 0, into);
  return enqueue_at(place, driver.clEnqueueReadBuffer, from.memory, CL_FALSE, from.offset,
                    from.size, into);
}

EventHandle enqueue_copy(const Region& region, const SnapshotPlace& place, cl_mem into, size_t at) {
  const Region::Source& from = region.source;
  if (region.image)
    return enqueue_at(place, driver.clEnqueueCopyImageToBuffer, from.memory, into, kOrigin.data(),
                      region.image->extent.data(), at);
  return enqueue_at(place, driver.clEnqueueCopyBuffer, from.memory, into, from.offset, at,
                    from.size);
}

EventHandle reach(const SnapshotPlace& place, Seconds patience) {
  EventHandle marker = enqueue_at(place, driver.clEnqueueMarkerWithWaitList);
  if (!marker) return {};
  flush_with_dependencies(place.queue.handle, place.wait_for);
  const Clock::time_point start = Clock::now();
  cl_int status = CL_QUEUED;
  while ((status = execution_status(marker.get())) > CL_COMPLETE && since(start) < patience)
    std::this_thread::sleep_for(std::min(since(start) / 8, Seconds(1e-3)));
  return status == CL_COMPLETE ? std::move(marker) : EventHandle();
}

void flush_with_dependencies(cl_command_queue queue, std::span<const cl_event> wait_list) {
  for (cl_event event : wait_list) {
    auto* other = query<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    if (other && other != queue && execution_status(event) == CL_QUEUED) driver.clFlush(other);
  }
  driver.clFlush(queue);
}

}  // namespace clshadow
