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

}  // namespace

LaunchPlan::LaunchPlan(Recorder& recorder, const Settings& settings, const LaunchCall& call,
                       const LaunchChoice& choice)
    : settings_(settings), skip_(choice.skip.value_or(Skip::snapshot_failed)) {
  if (!choice.kernel) return;
  if (!choice.skip) quietly([&] { prepare(recorder, call, choice); });
  if (snapshots_) return;
  if (settings.mode != Mode::field)
    quietly([&] {
      unrecorded_writes_.emplace(resolve_arguments(*choice.kernel).regions,
                                 describe_queue(call.queue));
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
  const auto recording = std::make_shared<Recording>();
  recording->queue = describe_queue(call.queue);
  if (!recording->queue.primary) return;
  const auto program =
      kernel.program ? kernel.program->built_for(recording->queue.device) : nullptr;
  BoundArguments bound = resolve_arguments(kernel);
  if (!program)
    bound.obstacle =
        kernel.program && kernel.program->built_in ? Skip::native_kernel : Skip::no_source;
  if (bound.obstacle) {
    skip_ = *bound.obstacle;
    return;
  }
  recording->history = kernel.history;
  recording->call = call.receipt ? call.receipt->call : nullptr;
  if (!recording->call) recording->call = recorder.calls().here(call.function());
  recording->launch = {choice.number,  kernel.name,
                       program,        recording->queue.primary,
                       range_of(call), std::move(bound.arguments)};
  add_group_facts(recording->launch, call.kernel, recording->queue.device);
  // What a launch takes besides its snapshots, in our process and in the driver.
  constexpr uint64_t kBytesOfRecords = 4096;
  recording->reserved_bytes = kBytesOfRecords;
  for (const Region& region : bound.regions) {
    recording->launch.allocations.push_back({.image = region.image});
    recording->storages.push_back(region.storage);
    recording->reserved_bytes += 2 * region.source.size;
  }
  if (recorder.reserve(recording->reserved_bytes, !kernel.history->has_been_recorded()))
    snapshots_ =
        std::make_unique<LaunchSnapshots>(recorder, recording, std::move(bound.regions), settings_);
  else
    skip_ = Skip::memory_limit;
}

}  // namespace clshadow
