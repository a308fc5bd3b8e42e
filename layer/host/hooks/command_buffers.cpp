// The calls that record commands in a command buffer, and the one that runs it.

#include "layer/intercept/command_buffers.h"

#include "layer/host/hooks/describers.h"
#include "layer/host/hooks/hooks.h"
#include "layer/host/recorded_commands.h"
#include "layer/host/refusals.h"
#include "layer/intercept/wrapper.h"
#include "layer/record/command_buffer.h"

namespace clshadow::host {
namespace {

struct FollowedBuffer {
  FollowedBuffer(Watch& running, cl_command_queue handle, SharedObject object)
      : watch(running), queue(handle), commands(running, std::move(object)) {}

  Watch& watch;
  cl_command_queue queue;
  // Keeps each call together with what is learnt of it. It is taken before the watch's lock.
  std::mutex mutex;
  RecordedCommands commands;
};

Registry<void*, FollowedBuffer>& followed_buffers() {
  return never_destroyed<Registry<void*, FollowedBuffer>>();
}

// One that is for several queues is not followed.
constexpr auto kCreateBuffer = [](auto create, cl_uint count, const cl_command_queue* queues,
                                  auto... rest) {
  void* buffer = create(count, queues, rest...);
  if (Watch* running = buffer && count == 1 ? watch() : nullptr)
    running->locked([&] {
      if (SharedObject queue = running->objects.find(queues[0]))
        followed_buffers().add(
            buffer, std::make_shared<FollowedBuffer>(*running, queues[0], std::move(queue)));
    });
  return buffer;
};

constexpr auto kRetainBuffer = [](auto retain, void* buffer) {
  const cl_int status = retain(buffer);
  if (status == CL_SUCCESS) followed_buffers().retain(buffer);
  return status;
};

constexpr auto kReleaseBuffer = [](auto release, void* buffer) {
  const auto known = followed_buffers().find(buffer);
  followed_buffers().release(buffer);
  if (known && !followed_buffers().find(buffer))
    known->watch.locked([&] { known->commands.clear(); });
  return release(buffer);
};

// `record` returns the driver's status.
template <class Record>
cl_int record_command(void* buffer, Request request, cl_uint count, const cl_uint* waits,
                      const cl_uint* point, Record record) {
  const auto known = followed_buffers().find(buffer);
  const SharedCall call = known ? known->watch.call(request.function) : nullptr;
  if (!call) return record();
  const std::lock_guard lock(known->mutex);
  const cl_int status = record();
  request.queue = known->queue;
  if (status == CL_SUCCESS)
    known->watch.locked([&] {
      known->commands.add(request, call, {waits, waits ? count : 0}, point);
    });
  else
    quietly([&] { report_refusal(known->watch, request, status); });
  return status;
}

// Every command ends with its wait list, its own sync point and a handle for changing it.
template <Name Function, auto Describe, class... Own>
struct RecordingCall {
  template <class... Leading>
  static constexpr auto kRecord = [](auto record, void* buffer, Leading... leading, Own... own,
                                     cl_uint count, const cl_uint* waits, cl_uint* point,
                                     void* changeable) {
    Request request{Function.text.data()};
    Describe(request, own...);
    return record_command(buffer, request, count, waits, point, [&] {
      return record(buffer, leading..., own..., count, waits, point, changeable);
    });
  };

  template <class... Leading>
  static void* wrap_with(void* function) {
    return Wrapper<kRecord<Leading...>, cl_int, void*, Leading..., Own..., cl_uint, const cl_uint*,
                   cl_uint*, void*>::wrap(function);
  }

  static void* wrap(void* function, bool takes_properties) {
    return takes_properties ? wrap_with<cl_command_queue, void*>(function)
                            : wrap_with<cl_command_queue>(function);
  }
};

constexpr auto kPointerCopy = [](Request& request, void* to, const void* from, size_t size) {
  const Part source = part_at(from, size, kRead);
  const Part target = part_at(to, size, kWrite);
  if (!target.memory) expect_other_writers();
  if (source.memory && target.memory)
    describe_copy(request, source, target);
  else
    request.parts[0] = source.memory ? source : target;
};

constexpr auto kPointerFill = [](Request& request, void* start, const void* /*pattern*/,
                                 size_t pattern_size, size_t size) {
  request.parts[0] = part_at(start, size, kWrite);
  request.pattern_size = pattern_size;
  if (!request.parts[0].memory) expect_other_writers();
};

constexpr auto kRecordLaunch = [](auto record, void* buffer, cl_command_queue queue,
                                  void* properties, cl_kernel kernel, cl_uint dimensions,
                                  Sizes offset, Sizes global, Sizes local, cl_uint count,
                                  const cl_uint* waits, cl_uint* point, void* changeable) {
  const auto known = followed_buffers().find(buffer);
  const LaunchCall launch{known ? known->queue : queue, kernel, dimensions, offset, global, local};
  const Request request{.function = "clCommandNDRangeKernelKHR",
                        .kind = HostCommand::Kind::launch,
                        .launch = &launch};
  return record_command(buffer, request, count, waits, point, [&] {
    return record(buffer, queue, properties, kernel, dimensions, offset, global, local, count,
                  waits, point, changeable);
  });
};

constexpr auto kRunBuffer = [](auto enqueue, cl_uint queue_count, cl_command_queue* queues,
                               void* buffer, cl_uint count, const cl_event* waits,
                               cl_event* event) {
  const auto pass_on = [&] { return enqueue(queue_count, queues, buffer, count, waits, event); };
  const Request request{"clEnqueueCommandBufferKHR", queue_count > 0 && queues ? *queues : nullptr,
                        count, waits, event};
  const auto known = followed_buffers().find(buffer);
  const SharedCall call = known ? known->watch.call(request.function) : nullptr;
  if (!call) {
    questions().extensions = true;
    return pass_on();
  }
  const std::lock_guard lock(known->mutex);
  Watch& running = known->watch;
  std::optional<RecordedCommands::Run> run;
  running.locked([&] { run = known->commands.begin(request, call); });
  const cl_int status = pass_on();
  std::vector<LaunchReceipt> receipts;
  quietly([&] { receipts = receipts_of_last_run(buffer); });
  running.locked([&] {
    if (!run) return running.lose_sight();
    if (status != CL_SUCCESS) {
      for (const auto& command : run->commands) command->leave_storages(running);
      return;
    }
    const SharedPoint end = known->commands.commit(std::move(*run), receipts);
    if (event) running.objects.add(Object::Kind::event, *event, call)->point = end;
  });
  return status;
};

std::optional<bool> takes_properties_on(cl_platform_id platform) {
  cl_uint count = 0;
  if (!platform) return std::nullopt;
  driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  for (cl_device_id device : devices)
    if (const std::optional<bool> takes = commands_take_properties(device)) return takes;
  return std::nullopt;
}

#define CLSHADOW_RECORDS(entry, ...) \
  if (name == #entry) return RecordingCall<#entry, __VA_ARGS__>::wrap(function, takes_properties)

void* hook_recording(std::string_view name, void* function, bool takes_properties) {
  using Data = const void*;
  CLSHADOW_RECORDS(clCommandBarrierWithWaitListKHR, kOnlyOrder<Order::Role::barrier>);
  CLSHADOW_RECORDS(clCommandFillBufferKHR, kBufferFill, cl_mem, Data, size_t, size_t, size_t);
  CLSHADOW_RECORDS(clCommandFillImageKHR, kImageFill, cl_mem, Data, Sizes, Sizes);
  CLSHADOW_RECORDS(clCommandCopyBufferKHR, kBufferCopy, cl_mem, cl_mem, size_t, size_t, size_t);
  CLSHADOW_RECORDS(clCommandCopyBufferRectKHR, kRectangleCopy, cl_mem, cl_mem, Sizes, Sizes, Sizes,
                   size_t, size_t, size_t, size_t);
  CLSHADOW_RECORDS(clCommandCopyImageKHR, kImageCopy, cl_mem, cl_mem, Sizes, Sizes, Sizes);
  CLSHADOW_RECORDS(clCommandCopyImageToBufferKHR, kImageToBuffer, cl_mem, cl_mem, Sizes, Sizes,
                   size_t);
  CLSHADOW_RECORDS(clCommandCopyBufferToImageKHR, kBufferToImage, cl_mem, cl_mem, size_t, Sizes,
                   Sizes);
  CLSHADOW_RECORDS(clCommandSVMMemcpyKHR, kPointerCopy, void*, Data, size_t);
  CLSHADOW_RECORDS(clCommandSVMMemFillKHR, kPointerFill, void*, Data, size_t, size_t);
  return nullptr;
}

}  // namespace

void* hook_command_buffer_call(cl_platform_id platform, std::string_view name, void* function) {
  if (void* wrapped = wrap_command_buffer_call<kCreateBuffer, kRetainBuffer, kReleaseBuffer,
                                               kRecordLaunch, kRunBuffer>(name, function))
    return wrapped;
  std::optional<bool> takes_properties;
  if (name.starts_with("clCommand"))
    quietly([&] { takes_properties = takes_properties_on(platform); });
  return takes_properties ? hook_recording(name, function, *takes_properties) : nullptr;
}

}  // namespace clshadow::host
