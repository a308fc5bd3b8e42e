// cl_khr_command_buffer.

#include "layer/intercept/command_buffers.h"

#include "layer/intercept/hooks.h"
#include "layer/quietly.h"
#include "layer/record/command_buffer.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

// The application may enqueue one from several threads.
struct KnownBuffer {
  KnownBuffer(void* handle, cl_command_queue queue) : commands(handle, queue) {}

  std::mutex mutex;
  CommandBuffer commands;
  std::vector<LaunchReceipt> receipts;
};

Registry<void*, KnownBuffer>& command_buffers() {
  return never_destroyed<Registry<void*, KnownBuffer>>();
}

constexpr auto kCreate = [](auto create, cl_uint count, const cl_command_queue* queues,
                            auto... rest) {
  void* buffer = create(count, queues, rest...);
  if (buffer)
    quietly([&] {
      command_buffers().add(
          buffer, std::make_shared<KnownBuffer>(buffer, count == 1 ? queues[0] : nullptr));
    });
  return buffer;
};

constexpr auto kRetain = [](auto retain, void* buffer) {
  const cl_int status = retain(buffer);
  if (status == CL_SUCCESS) command_buffers().retain(buffer);
  return status;
};

constexpr auto kRelease = [](auto release, void* buffer) {
  command_buffers().release(buffer);
  return release(buffer);
};

constexpr auto kRecordKernel =
    [](auto record, void* buffer, cl_command_queue queue, void* properties, cl_kernel kernel,
       cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local,
       cl_uint count, const cl_uint* waits, cl_uint* point, void* changeable) {
      std::optional<cl_int> status;
      const auto pass_on = [&](cl_uint own_count, const cl_uint* own_waits, cl_uint* own_point) {
        return status.emplace(record(buffer, queue, properties, kernel, dimensions, offset, global,
                                     local, own_count, own_waits, own_point, changeable));
      };
      if (const auto known = command_buffers().find(buffer); known && (count == 0) == !waits)
        quietly([&] {
          const std::lock_guard lock(known->mutex);
          known->commands.add_launch({queue, kernel, dimensions, offset, global, local},
                                     changeable != nullptr, {waits, waits + count}, point,
                                     [&](const CommandBuffer::SyncPoints& all, cl_uint* own) {
                                       return pass_on(static_cast<cl_uint>(all.size()),
                                                      all.empty() ? nullptr : all.data(), own);
                                     });
        });
      return status ? *status : pass_on(count, waits, point);
    };

constexpr auto kEnqueue = [](auto enqueue, cl_uint queue_count, cl_command_queue* queues,
                             void* buffer, cl_uint count, const cl_event* waits,
                             cl_event* event_out) {
  const auto known = command_buffers().find(buffer);
  Recorder* running = known ? recorder() : nullptr;
  std::vector<cl_event> all;
  if (!running || (count == 0) != !waits || !quietly([&] { all.reserve(count + 1); }))
    return enqueue(queue_count, queues, buffer, count, waits, event_out);
  const std::lock_guard lock(known->mutex);
  CommandBuffer& commands = known->commands;
  all.assign(waits, waits + count);
  cl_command_queue queue = queue_count == 1 && queues ? queues[0] : nullptr;
  quietly([&] {
    if (cl_event last = commands.before_enqueue(queue)) all.push_back(last);
  });
  cl_event event = nullptr;
  const cl_int status = enqueue(queue_count, queues, buffer, static_cast<cl_uint>(all.size()),
                                all.empty() ? nullptr : all.data(),
                                event_out || commands.has_copies() ? &event : nullptr);
  if (status != CL_SUCCESS) return status;
  EventHandle owned(event);
  quietly([&] { known->receipts = commands.after_enqueue(*running, queue, event); });
  if (event_out) *event_out = owned.release();
  return status;
};

}  // namespace

void* hook_command_buffer_extension(std::string_view name, void* function) {
  void* wrapped =
      wrap_command_buffer_call<kCreate, kRetain, kRelease, kRecordKernel, kEnqueue>(name, function);
  return wrapped ? wrapped : function;
}

std::vector<LaunchReceipt> receipts_of_last_run(void* buffer) {
  const auto known = command_buffers().find(buffer);
  if (!known) return {};
  const std::lock_guard lock(known->mutex);
  return std::exchange(known->receipts, {});
}

}  // namespace clshadow
