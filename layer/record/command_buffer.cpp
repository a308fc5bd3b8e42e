#include "layer/record/command_buffer.h"

#include "layer/intercept/wrapper.h"
#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

template <class... Arguments>
cl_int call_extension(void* function, Arguments... arguments) {
  return function ? reinterpret_cast<cl_int(CL_API_CALL*)(Arguments...)>(function)(arguments...)
                  : CL_INVALID_OPERATION;
}

// All the command buffers of a device share one limit.
Quota::Share take_room(cl_device_id device, uint64_t bytes, const Settings& settings) {
  struct Quotas {
    std::mutex mutex;
    std::map<cl_device_id, Quota> by_device;
  };
  const auto memory = query<cl_ulong>(driver.clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  const auto limit = static_cast<uint64_t>(static_cast<double>(memory) * settings.device_budget);
  auto& quotas = never_destroyed<Quotas>();
  const std::lock_guard lock(quotas.mutex);
  return quotas.by_device.try_emplace(device, limit).first->second.take(bytes);
}

}  // namespace

std::optional<bool> commands_take_properties(cl_device_id device) {
  for (const auto& extension : query_list<cl_name_version>(driver.clGetDeviceInfo, device,
                                                           CL_DEVICE_EXTENSIONS_WITH_VERSION))
    if (std::string_view(extension.name) == "cl_khr_command_buffer")
      return extension.version >= CL_MAKE_VERSION(0, 9, 5);
  return std::nullopt;
}

CommandBuffer::CommandBuffer(void* handle, cl_command_queue queue)
    : handle_(handle), queue_(queue ? describe_queue(queue) : QueueFacts()) {
  const auto takes = queue_.primary ? commands_take_properties(queue_.device) : std::nullopt;
  if (!takes) return;
  takes_properties_ = *takes;
  copy_buffer_ = extension_of<void*>(queue_.device, "clCommandCopyBufferKHR");
  copy_image_ = extension_of<void*>(queue_.device, "clCommandCopyImageToBufferKHR");
}

cl_int CommandBuffer::record_copy(const Region& from, cl_mem into, const SyncPoints& waits,
                                  cl_uint* point) const {
  constexpr void* kNone = nullptr;
  const auto record = [&](void* function, auto... own) {
    const auto count = static_cast<cl_uint>(waits.size());
    const cl_uint* list = waits.empty() ? nullptr : waits.data();
    return takes_properties_
               ? call_extension(function, handle_, kNone, kNone, own..., count, list, point, kNone)
               : call_extension(function, handle_, kNone, own..., count, list, point, kNone);
  };
  static constexpr Triple kStart{};
  const Region::Source& source = from.source;
  return from.image ? record(copy_image_, source.memory, into, kStart.data(),
                             from.image->extent.data(), size_t{0})
                    : record(copy_buffer_, source.memory, into, size_t{source.offset}, size_t{0},
                             size_t{source.size});
}

bool CommandBuffer::record_copies(const Command& command, const std::vector<Region>& into,
                                  SyncPoints& waits) const {
  for (size_t i = 0; i < into.size(); ++i) {
    cl_uint point = 0;
    if (record_copy(command.described.regions[i], into[i].source.memory, waits, &point) !=
        CL_SUCCESS)
      return false;
    waits.assign(1, point);
  }
  return true;
}

bool CommandBuffer::make_copies(Command& command) {
  for (const Region& region : command.described.regions) {
    for (std::vector<Region>* copies : {&command.before, &command.after}) {
      cl_mem buffer = command.buffers
                          .emplace_back(driver.clCreateBuffer(queue_.context, CL_MEM_READ_WRITE,
                                                              region.source.size, nullptr, nullptr))
                          .get();
      if (!buffer) return false;
      copies->push_back({.source = {.memory = buffer, .size = region.source.size},
                         .storage = std::make_shared<Storage>(false)});
    }
  }
  return true;
}

std::optional<Skip> CommandBuffer::prepare(Command& command, const LaunchCall& call,
                                           bool is_mutable) {
  const LoadedSettings& loaded = layer_settings();
  const KernelState* kernel = kernels().borrow(call.kernel);
  if (!kernel) return Skip::no_source;
  command.described.launch.kernel = kernel->name;
  if (!loaded.errors.empty()) return Skip::bad_setting;
  if (!kernel->selected) return Skip::not_selected;
  // Its variables now change at times that the other launches' turns do not show.
  if (kernel->program) kernel->program->take_turn(nullptr, false);
  // The copies would be made in every run, whichever were sampled.
  if (loaded.settings.mode == Mode::field || is_mutable || !queue_.primary || !call.global)
    return Skip::command_buffer;
  DescribedLaunch described = describe_launch(call, *kernel, queue_, loaded.settings);
  if (described.obstacle) return described.obstacle;
  uint64_t bytes = 1;
  for (const Region& region : described.regions) {
    if (region.address != 0) return Skip::command_buffer;
    bytes += 2 * region.source.size;
  }
  command.share = take_room(queue_.device, bytes, loaded.settings);
  if (!command.share) return Skip::snapshot_failed;
  command.described = std::move(described);
  command.history = kernel->history;
  if (!make_copies(command)) return Skip::snapshot_failed;
  has_copies_ = true;
  return std::nullopt;
}

cl_int CommandBuffer::add_launch(const LaunchCall& call, bool is_mutable, SyncPoints waits,
                                 cl_uint* point, const RecordKernel& record) {
  Command& command = commands_.emplace_back();
  std::optional<Skip>& obstacle = command.described.obstacle;
  obstacle = prepare(command, call, is_mutable);
  if (!obstacle && !record_copies(command, command.before, waits)) obstacle = Skip::command_buffer;
  cl_uint own = 0;
  const cl_int status = record(waits, &own);
  if (status != CL_SUCCESS) {
    // The copies that have been recorded hold their buffers.
    commands_.pop_back();
    return status;
  }
  // Nothing may throw from here on: the driver has the command.
  const bool has_after = !obstacle && quietly([&] {
    waits.assign(1, own);
    if (!record_copies(command, command.after, waits)) obstacle = Skip::command_buffer;
    own = waits[0];
  });
  if (!has_after && !obstacle) obstacle = Skip::snapshot_failed;
  if (point) *point = own;
  return status;
}

LaunchReceipt CommandBuffer::record(Recorder& recorder, const Command& command,
                                    const QueueFacts& queue, cl_event event) {
  const Settings& settings = layer_settings().settings;
  const WriteScope writes(command.described.regions, queue);
  Launch launch = command.described.launch;
  const uint64_t number = launch.number = recorder.ledger().launches++;
  std::optional<Skip> skip = command.described.obstacle;
  if (!skip && !recorder.has_checker()) skip = Skip::checker_lost;
  if (!skip && !settings.selects_launch(number)) skip = Skip::not_selected;
  const SharedCall call = skip ? nullptr : recorder.call_here("clEnqueueCommandBufferKHR");
  if (const auto recording =
          skip ? nullptr
               : start_recording(recorder, std::move(launch), command.described.regions, queue,
                                 command.history)) {
    recording->call = call;
    for (const Region& copy : command.before) recording->storages.push_back(copy.storage);
    LaunchSnapshots snapshots(recorder, recording, command.before, settings);
    last_ = snapshots.enqueue_from_copies(last_ ? last_->get() : event, command.after);
    return {call, number, snapshots.ticket()};
  }
  const Skip reason = skip.value_or(Skip::memory_limit);
  recorder.ledger().skip(reason);
  recorder.skip_notes().add(command.described.launch.kernel, reason, number);
  return {.number = number, .skip = reason};
}

cl_event CommandBuffer::before_enqueue(cl_command_queue queue) {
  // A failure of the last run is not this one's.
  if (!last_ || execution_status(last_->get()) <= CL_COMPLETE) return nullptr;
  const QueueFacts facts = queue ? describe_queue(queue) : queue_;
  if (unset_user_events() == 0 || (facts.in_order && facts.handle == last_queue_))
    return last_->get();
  // The last run may be waiting for this one, so their copies may get mixed up.
  for (const Command& command : commands_)
    for (const Region& copy : command.before) copy.storage->share();
  return nullptr;
}

std::vector<LaunchReceipt> CommandBuffer::after_enqueue(Recorder& recorder, cl_command_queue queue,
                                                        cl_event event) {
  const QueueFacts facts = queue ? describe_queue(queue) : queue_;
  last_ = nullptr;
  last_queue_ = facts.handle;
  std::vector<LaunchReceipt> receipts;
  receipts.reserve(commands_.size());
  for (const Command& command : commands_)
    receipts.push_back(record(recorder, command, facts, event));
  return receipts;
}

}  // namespace clshadow
