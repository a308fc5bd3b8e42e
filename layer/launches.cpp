

#include <algorithm>

#include "layer/hooks.h"
#include "layer/room.h"
#include "layer/sandwich.h"

namespace clshadow {
namespace {

struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  // Nothing if the driver will refuse the range, or run no work-item.
  std::optional<Range> range;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

std::optional<Range> range_of(cl_uint dimensions, const size_t* offset, const size_t* global,
                              const size_t* local) {
  if (dimensions < 1 || dimensions > 3 || !global) return std::nullopt;
  Range range{.dimensions = dimensions,
              .local_size = local ? LocalSize::given : LocalSize::unknown};
  for (cl_uint d = 0; d < dimensions; ++d) {
    if (global[d] == 0) return std::nullopt;
    range.global[d] = global[d];
    if (offset) range.offset[d] = offset[d];
    // Some drivers take zeros for "choose".
    if (local && local[d] == 0)
      range.local_size = LocalSize::unknown;
    else if (local)
      range.local[d] = local[d];
  }
  return range;
}

// Decides whether to record one launch, and prepares for either.
class LaunchPlan {
 public:
  LaunchPlan(Recorder& recorder, const LaunchCall& call, const Range& range)
      : recorder_(recorder), call_(call), number_(recorder.ledger().launches++) {
    const KernelState* kernel = kernels().borrow(call.kernel);
    const bool sampling = settings_.mode == Mode::field;
    if (sampling) note_unseen_launch(call.queue);
    if (!layer_settings().errors.empty())
      skip = Skip::bad_setting;
    else if (!recorder.has_checker())
      skip = Skip::checker_lost;
    else if (!kernel)
      skip = Skip::no_source;
    else if (!kernel->selected || !settings_.selects_launch(number_))
      skip = Skip::not_selected;
    else if (sampling && !kernel->history->claim_sample(range))
      skip = Skip::not_sampled;
    else if (!quietly([&] { prepare(*kernel, range); }) || !sandwich)
      pass_over(*kernel);
    if (kernel && !sandwich && !sampling) quietly([&] { mark_written(*kernel); });
  }

  Skip skip = Skip::snapshot_failed;

  std::unique_ptr<Sandwich> sandwich;

 private:
  void pass_over(const KernelState& kernel) {
    if (settings_.mode != Mode::field) return;
    kernel.history->charge(Seconds(20e-6), {}, settings_);
    if (skip == Skip::memory_limit) skip = Skip::not_sampled;
  }

  void mark_written(const KernelState& kernel) {
    unrecorded_writes_.emplace(resolve_arguments(kernel).regions, describe_queue(call_.queue));
  }

  void describe_launch(Launch& launch, cl_device_id device) const {
    const auto get = driver.clGetKernelWorkGroupInfo;
    launch.local_bytes = query<cl_ulong>(get, call_.kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    if (launch.range.local_size != LocalSize::unknown) return;
    const auto required =
        query<Triple>(get, call_.kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const bool is_fixed = volume(required) > 0;
    launch.range.local = is_fixed ? required : Triple{1, 1, 1};
    if (is_fixed || volume(launch.range.global) == 1) launch.range.local_size = LocalSize::given;
  }

  void prepare(const KernelState& kernel, const Range& range) {
    const auto recording = std::make_shared<Recording>();
    recording->queue = describe_queue(call_.queue);
    if (!recording->queue.primary) return;
    const auto program =
        kernel.program ? kernel.program->built_for(recording->queue.device) : nullptr;
    BoundArguments bound = resolve_arguments(kernel);
    if (!program)
      bound.obstacle =
          kernel.program && kernel.program->built_in ? Skip::native_kernel : Skip::no_source;
    if (bound.obstacle) {
      skip = *bound.obstacle;
      return;
    }
    recording->history = kernel.history;
    recording->launch = {
        number_, kernel.name, program, recording->queue.primary, range, std::move(bound.arguments)};
    describe_launch(recording->launch, recording->queue.device);
    for (const Region& region : bound.regions) {
      recording->launch.allocations.push_back({.image = region.image});
      recording->storages.push_back(region.storage);
      recording->reserved_bytes += 2 * region.source.size;
    }
    if (recorder_.reserve(recording->reserved_bytes))
      sandwich =
          std::make_unique<Sandwich>(recorder_, recording, std::move(bound.regions), settings_);
    else
      skip = Skip::memory_limit;
  }

  const Settings& settings_ = layer_settings().settings;
  Recorder& recorder_;
  const LaunchCall& call_;
  const uint64_t number_;
  std::optional<WriteScope> unrecorded_writes_;
};

template <class Enqueue>
cl_int record(LaunchPlan& plan, const LaunchCall& call, Enqueue enqueue) {
  cl_event snapshot = plan.sandwich->enqueue_before({call.wait_list, call.wait_count});
  std::vector<cl_event> waits;
  if (snapshot)
    quietly([&] {
      waits.reserve(call.wait_count + 1);
      waits.assign(call.wait_list, call.wait_list + call.wait_count);
      waits.push_back(snapshot);
    });
  cl_event kernel = nullptr;
  const cl_int status = waits.empty() ? enqueue(call.wait_count, call.wait_list, &kernel)
                                      : enqueue(call.wait_count + 1, waits.data(), &kernel);
  cl_event event =
      plan.sandwich->enqueue_after(status == CL_SUCCESS ? kernel : nullptr, call.event != nullptr);
  if (event) *call.event = event;
  plan.sandwich.reset();
  return status;
}

template <class Enqueue>
cl_int launch(const LaunchCall& call, Enqueue enqueue) {
  const auto pass_through = [&] { return enqueue(call.wait_count, call.wait_list, call.event); };
  const bool well_formed = call.queue && (call.wait_count == 0) == (call.wait_list == nullptr);
  Recorder* running = call.range && well_formed ? recorder() : nullptr;
  if (!running) return pass_through();

  LaunchPlan plan(*running, call, *call.range);
  cl_int status = CL_SUCCESS;
  if (plan.sandwich) {
    status = record(plan, call, enqueue);
    if (status == CL_SUCCESS) return status;
    if (is_out_of_memory(status) && running->give_back_memory()) status = pass_through();
  } else {
    status = with_room(pass_through);
  }
  // A call that the driver refuses is no launch.
  if (status == CL_SUCCESS)
    running->ledger().skip(plan.skip);
  else
    --running->ledger().launches;
  return status;
}

cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* global, const size_t* local,
                                 cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return launch(
      {queue, kernel, range_of(dimensions, offset, global, local), wait_count, wait_list, event},
      [&](auto... events) {
        return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             events...);
      });
}

cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event) {
  return launch({queue, kernel, Range{}, wait_count, wait_list, event},
                [&](auto... events) { return driver.clEnqueueTask(queue, kernel, events...); });
}

constexpr auto kNativeKernelEnqueued = [](cl_int status, auto... /*arguments*/) {
  distrust_write_tracking();
  if (Recorder* running = status == CL_SUCCESS ? recorder() : nullptr)
    running->count_skipped(Skip::native_kernel);
};

}  // namespace

void hook_launches(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = enqueue_task;
  observe<&cl_icd_dispatch::clEnqueueNativeKernel, kNativeKernelEnqueued>(table);
}

}  // namespace clshadow
