// The calls that enqueue a command, each put in the terms of a Request.

#include "layer/host/hooks/describers.h"
#include "layer/host/hooks/hooks.h"
#include "layer/host/watched_command.h"
#include "layer/intercept/launches.h"

namespace clshadow::host {
namespace {

// Most entry points take a queue, arguments of their own, a wait list and an event. `Describe` gets
// the request and all that follows the queue.
template <auto Entry, Name Function, auto Describe, class... Arguments>
cl_int CL_API_CALL enqueue(cl_command_queue queue, Arguments... arguments) {
  const std::tuple<Arguments...> all(arguments...);
  constexpr size_t kCount = sizeof...(Arguments);
  Request request{Function.text.data(), queue, std::get<kCount - 3>(all), std::get<kCount - 2>(all),
                  std::get<kCount - 1>(all)};
  Describe(request, arguments...);
  return watched(request, [&] { return (recorded.*Entry)(queue, arguments...); });
}

template <auto Entry, Name Function, auto Describe, class... Arguments>
void hook_enqueue_in(cl_int(CL_API_CALL*& slot)(cl_command_queue, Arguments...)) {
  slot = enqueue<Entry, Function, Describe, Arguments...>;
}

template <auto Entry, Name Function, auto Describe>
void hook_enqueue(cl_icd_dispatch& table) {
  hook_enqueue_in<Entry, Function, Describe>(table.*Entry);
}

void describe_transfer(Request& request, const Part& part, cl_bool blocks, const void* host,
                       const Box& host_box) {
  request.parts[0] = part;
  request.blocks = blocks != CL_FALSE;
  request.host = host;
  request.host_box = host_box;
}

template <Use::Kind Kind>
constexpr auto kBufferTransfer = [](Request& request, cl_mem buffer, cl_bool blocks, size_t offset,
                                    size_t size, const void* host, auto... /*events*/) {
  describe_transfer(request, {buffer, Kind, Unit::bytes, Box::of(offset, size)}, blocks, host, {});
};

template <Use::Kind Kind>
constexpr auto kRectangleTransfer = [](Request& request, cl_mem buffer, cl_bool blocks,
                                       Sizes origin, Sizes host_origin, Sizes region, size_t row,
                                       size_t slice, size_t host_row, size_t host_slice,
                                       const void* host, auto... /*events*/) {
  describe_transfer(request, {buffer, Kind, Unit::bytes, Box::of(origin, region, row, slice)},
                    blocks, host, Box::of(host_origin, region, host_row, host_slice));
};

template <Use::Kind Kind>
constexpr auto kImageTransfer = [](Request& request, cl_mem image, cl_bool blocks, Sizes origin,
                                   Sizes region, size_t row, size_t slice, const void* host,
                                   auto... /*events*/) {
  describe_transfer(request, {image, Kind, Unit::pixels, Box::of(origin, region)}, blocks, host,
                    {.row_pitch = row, .slice_pitch = slice});
};

constexpr auto kUnmap = [](Request& request, cl_mem memory, void* host, auto... /*events*/) {
  request.kind = HostCommand::Kind::unmap;
  request.parts[0] = {.memory = memory, .unit = Unit::whole};
  request.host = host;
};

constexpr auto kMigration = [](Request& request, cl_uint count, const cl_mem* objects,
                               cl_mem_migration_flags flags, auto... /*events*/) {
  request.others = {objects, objects ? count : 0};
  request.use_of_others =
      flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? Use::Kind::discard : Use::Kind::migrate;
};

constexpr auto kNativeKernel = [](Request& request, auto /*function*/, void* /*arguments*/,
                                  size_t /*size*/, cl_uint count, const cl_mem* objects,
                                  auto... /*rest*/) {
  expect_other_writers();
  request.others = {objects, objects ? count : 0};
  request.use_of_others = Use::Kind::unknown;
};

constexpr auto kSvmMap = [](Request& request, cl_bool blocks, auto... /*rest*/) {
  request.blocks = blocks != CL_FALSE;
};

void hook_transfers(cl_icd_dispatch& table) {
  hook_enqueue<CL_ENTRY(clEnqueueReadBuffer), kBufferTransfer<kRead>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueWriteBuffer), kBufferTransfer<kWrite>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueReadBufferRect), kRectangleTransfer<kRead>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueWriteBufferRect), kRectangleTransfer<kWrite>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueReadImage), kImageTransfer<kRead>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueWriteImage), kImageTransfer<kWrite>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueFillBuffer), kBufferFill>(table);
  hook_enqueue<CL_ENTRY(clEnqueueFillImage), kImageFill>(table);
  hook_enqueue<CL_ENTRY(clEnqueueCopyBuffer), kBufferCopy>(table);
  hook_enqueue<CL_ENTRY(clEnqueueCopyBufferRect), kRectangleCopy>(table);
  hook_enqueue<CL_ENTRY(clEnqueueCopyImage), kImageCopy>(table);
  hook_enqueue<CL_ENTRY(clEnqueueCopyImageToBuffer), kImageToBuffer>(table);
  hook_enqueue<CL_ENTRY(clEnqueueCopyBufferToImage), kBufferToImage>(table);
  hook_enqueue<CL_ENTRY(clEnqueueUnmapMemObject), kUnmap>(table);
  hook_enqueue<CL_ENTRY(clEnqueueMigrateMemObjects), kMigration>(table);
  hook_enqueue<CL_ENTRY(clEnqueueNativeKernel), kNativeKernel>(table);
}

// What these touch is not followed, but other commands can be ordered through them.
void hook_ordering_commands(cl_icd_dispatch& table) {
  using Role = Order::Role;
  hook_enqueue<CL_ENTRY(clEnqueueSVMMap), kSvmMap>(table);
  hook_enqueue<CL_ENTRY(clEnqueueSVMUnmap), kOnlyOrder<Role::work>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueSVMMigrateMem), kOnlyOrder<Role::work>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueAcquireGLObjects), kOnlyOrder<Role::barrier>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueReleaseGLObjects), kOnlyOrder<Role::marker>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueAcquireEGLObjectsKHR), kOnlyOrder<Role::barrier>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueReleaseEGLObjectsKHR), kOnlyOrder<Role::marker>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueMarkerWithWaitList), kOnlyOrder<Role::marker>>(table);
  hook_enqueue<CL_ENTRY(clEnqueueBarrierWithWaitList), kOnlyOrder<Role::barrier>>(table);
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return watched(
        {.function = "clEnqueueMarker", .queue = queue, .event = event, .role = Role::marker},
        [&] { return recorded.clEnqueueMarker(queue, event); });
  };
  table.clEnqueueBarrier = [](cl_command_queue queue) {
    return watched({.function = "clEnqueueBarrier", .queue = queue, .role = Role::barrier},
                   [&] { return recorded.clEnqueueBarrier(queue); });
  };
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* events) {
    return watched({"clEnqueueWaitForEvents", queue, count, events, nullptr, false, Role::barrier},
                   [&] { return recorded.clEnqueueWaitForEvents(queue, count, events); });
  };
}

// `map` is given the place for the status, and returns the pointer.
template <class Map>
void* watched_map(Request& request, Part part, cl_map_flags flags, cl_int* status_out, Map map) {
  part.kind = flags == CL_MAP_READ ? kRead : kWrite;
  request.parts[0] = part;
  request.kind = HostCommand::Kind::map;
  request.invalidates = (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
  request.host_box.emplace();
  void* mapped = nullptr;
  const cl_int status = watched(request, [&] {
    cl_int result = CL_SUCCESS;
    request.host = mapped = map(&result);
    return result;
  });
  if (status_out) *status_out = status;
  return mapped;
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                             cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                             const cl_event* waits, cl_event* event, cl_int* status_out) {
  Request request{"clEnqueueMapBuffer", queue, count, waits, event, blocks != CL_FALSE};
  return watched_map(request, {.memory = buffer, .box = Box::of(offset, size)}, flags, status_out,
                     [&](cl_int* status) {
                       return recorded.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset,
                                                          size, count, waits, event, status);
                     });
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                            cl_map_flags flags, Sizes origin, Sizes region, size_t* row,
                            size_t* slice, cl_uint count, const cl_event* waits, cl_event* event,
                            cl_int* status_out) {
  Request request{"clEnqueueMapImage", queue, count, waits, event, blocks != CL_FALSE};
  return watched_map(
      request, {image, kRead, Unit::pixels, Box::of(origin, region)}, flags, status_out,
      [&](cl_int* status) {
        void* mapped = recorded.clEnqueueMapImage(queue, image, blocks, flags, origin, region, row,
                                                  slice, count, waits, event, status);
        if (mapped)
          request.host_box = {.row_pitch = row ? *row : 0, .slice_pitch = slice ? *slice : 0};
        return mapped;
      });
}

cl_int watched_launch(LaunchCall call) {
  LaunchReceipt receipt;
  call.receipt = &receipt;
  const Request request{.function = call.function(),
                        .queue = call.queue,
                        .wait_count = call.wait_count,
                        .wait_list = call.wait_list,
                        .event = call.event,
                        .kind = HostCommand::Kind::launch,
                        .launch = &call};
  WatchedCommand command(request);
  receipt.call = command.call();
  const cl_int status = enqueue_launch(call);
  command.end(status);
  return status;
}

}  // namespace

void hook_commands(cl_icd_dispatch& table) {
  hook_transfers(table);
  hook_ordering_commands(table);
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueMapImage = map_image;
  table.clEnqueueNDRangeKernel = [](auto... arguments) { return watched_launch({arguments...}); };
  table.clEnqueueTask = [](auto... arguments) { return watched_launch(task_call(arguments...)); };
}

}  // namespace clshadow::host
