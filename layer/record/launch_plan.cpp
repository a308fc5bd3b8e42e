#include "layer/record/launch_plan.h"

#include "layer/quietly.h"

namespace clshadow {
namespace {

// The local memory that the kernel uses, and the local size where only one is possible.
void add_group_facts(Launch& launch, cl_kernel kernel, cl_device_id device) {
  const auto get = driver.clGetKernelWorkGroupInfo;
  launch.local_bytes = query<cl_ulong>(get, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
  if (launch.range.local_size != LocalSize::unknown) return;
  const auto required = query<Triple>(get, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const bool is_fixed = volume(required) > 0;
  launch.range.local = is_fixed ? required : Triple{1, 1, 1};
  if (is_fixed || volume(launch.range.global) == 1) launch.range.local_size = LocalSize::given;
}

// The search is a tenth of what recording a small launch costs. A device's facts are never freed.
bool has_sub_groups(const Device& device) {
  thread_local std::pair<const Device*, bool> last;
  if (last.first != &device)
    last = {&device, device.has("cl_khr_subgroups") || device.has("cl_intel_subgroups") ||
                         device.has("__opencl_c_subgroups")};
  return last.second;
}

uint32_t sub_group_width_of(const Launch& launch, cl_kernel kernel, cl_device_id device) {
  if (!driver.clGetKernelSubGroupInfo || !has_sub_groups(*launch.primary)) return 0;
  return static_cast<uint32_t>(query<size_t>(
      driver.clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
      launch.range.dimensions * sizeof(size_t), launch.range.local.data()));
}

}  // namespace

LaunchPlan::LaunchPlan(Recorder& recorder, const Settings& settings, const LaunchCall& call,
                       const LaunchChoice& choice)
    : settings_(settings), skip_(choice.skip.value_or(Skip::snapshot_failed)) {
  if (!choice.kernel) return;
  if (!choice.skip) quietly([&] { prepare(recorder, call, choice); });
  if (snapshots_) return;
  if (settings.mode != Mode::field)
    quietly([&] {
      const QueueFacts queue = describe_queue(call.queue);
      // Its turn is then missing from the series.
      if (choice.kernel->program) choice.kernel->program->take_turn(queue.handle, queue.in_order);
      unrecorded_writes_.emplace(resolve_arguments(*choice.kernel, queue, 0).regions, queue);
    });
  else if (!choice.skip)
    pass_over(*choice.kernel);
}

// Gives back the sample that field mode had claimed.
void LaunchPlan::pass_over(const KernelState& kernel) {
  kernel.history->charge({.application = Seconds(20e-6)}, settings_);
  if (skip_ == Skip::memory_limit) skip_ = Skip::not_sampled;
}

void LaunchPlan::prepare(Recorder& recorder, const LaunchCall& call, const LaunchChoice& choice) {
  const KernelState& kernel = *choice.kernel;
  const QueueFacts queue = describe_queue(call.queue);
  if (!queue.primary) return;
  DescribedLaunch described = describe_launch(call, kernel, queue, settings_);
  if (described.obstacle) {
    skip_ = *described.obstacle;
    return;
  }
  described.launch.number = choice.number;
  SharedCall caller = call.receipt ? call.receipt->call : nullptr;
  if (!caller) caller = recorder.call_here(call.function());
  const auto recording = start_recording(recorder, std::move(described.launch), described.regions,
                                         queue, kernel.history);
  if (!recording) {
    skip_ = Skip::memory_limit;
    return;
  }
  recording->call = std::move(caller);
  if (settings_.mode != Mode::field)
    std::tie(recording->launch.series, recording->launch.turn) =
        kernel.program->take_turn(queue.handle, queue.in_order);
  snapshots_ = std::make_unique<LaunchSnapshots>(recorder, recording, std::move(described.regions),
                                                 settings_);
}

DescribedLaunch describe_launch(const LaunchCall& call, const KernelState& kernel,
                                const QueueFacts& queue, const Settings& settings) {
  const auto program = kernel.program ? kernel.program->built_for(queue.device) : nullptr;
  if (!program)
    return {.obstacle =
                kernel.program && kernel.program->built_in ? Skip::native_kernel : Skip::no_source};
  BoundArguments bound = resolve_arguments(kernel, queue, settings.memory_limit / 4);
  if (bound.obstacle) return {.obstacle = bound.obstacle};
  Launch launch{0, kernel.name, program, queue.primary, range_of(call), std::move(bound.arguments)};
  launch.lacks_memory = bound.lacks_memory;
  add_group_facts(launch, call.kernel, queue.device);
  launch.sub_group_width = sub_group_width_of(launch, call.kernel, queue.device);
  for (const Region& region : bound.regions)
    launch.allocations.push_back(
        {.image = region.image, .address = region.address, .is_declared = region.is_declared});
  return {std::move(launch), std::move(bound.regions)};
}

std::shared_ptr<Recording> start_recording(Recorder& recorder, Launch launch,
                                           const std::vector<Region>& regions,
                                           const QueueFacts& queue,
                                           const std::shared_ptr<KernelHistory>& history) {
  // What a launch takes besides its snapshots, in our process and in the driver.
  constexpr uint64_t kBytesOfRecords = 4096;
  auto recording = std::make_shared<Recording>();
  recording->launch = std::move(launch);
  recording->queue = queue;
  recording->history = history;
  recording->reserved_bytes = kBytesOfRecords;
  for (const Region& region : regions) {
    recording->storages.push_back(region.storage);
    recording->reserved_bytes += 2 * region.source.size;
  }
  if (!recorder.reserve(recording->reserved_bytes, *history)) recording = nullptr;
  return recording;
}

}  // namespace clshadow
