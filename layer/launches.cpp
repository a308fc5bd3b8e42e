// Launches. Most of field mode's are only counted, so that path is kept short and in one piece.

#include <algorithm>

#include "layer/hooks.h"
#include "layer/room.h"
#include "layer/sandwich.h"

namespace clshadow {
namespace {

struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

// False if the driver will refuse the call, or run no work-item.
bool is_launch(const LaunchCall& call) {
  if (!call.queue || (call.wait_count == 0) != (call.wait_list == nullptr) || call.dimensions < 1 ||
      call.dimensions > 3 || !call.global)
    return false;
  for (cl_uint d = 0; d < call.dimensions; ++d)
    if (call.global[d] == 0) return false;
  return true;
}

uint64_t shape_of(const LaunchCall& call) {
  uint64_t hash = 0;
  for (cl_uint d = 0; d < call.dimensions; ++d)
    hash = (hash * 1'000'003 + call.global[d]) * 8191 + (call.local ? call.local[d] : 0);
  return hash;
}

Range range_of(const LaunchCall& call) {
  Range range{.dimensions = call.dimensions};
  for (cl_uint d = 0; d < call.dimensions; ++d) {
    range.global[d] = call.global[d];
    if (call.offset) range.offset[d] = call.offset[d];
    // Some drivers take zeros for "choose".
    if (!call.local || call.local[d] == 0)
      range.local_size = LocalSize::unknown;
    else
      range.local[d] = call.local[d];
  }
  return range;
}

// What is decided of every launch.
struct Choice {
  uint64_t number;
  const KernelState* kernel;
  std::optional<Skip> skip;
};

Choice choose(Recorder& recorder, const LoadedSettings& loaded, const LaunchCall& call) {
  Choice choice{recorder.ledger().launches++, kernels().borrow(call.kernel)};
  const bool sampling = loaded.settings.mode == Mode::field;
  if (sampling) note_unseen_launch(call.queue);
  if (!loaded.errors.empty())
    choice.skip = Skip::bad_setting;
  else if (!recorder.has_checker())
    choice.skip = Skip::checker_lost;
  else if (!choice.kernel)
    choice.skip = Skip::no_source;
  else if (!choice.kernel->selected || !loaded.settings.selects_launch(choice.number))
    choice.skip = Skip::not_selected;
  else if (sampling && !choice.kernel->history->claim_sample(shape_of(call)))
    choice.skip = Skip::not_sampled;
  return choice;
}

// Prepares to record one launch, or else marks its memory as written.
class LaunchPlan {
 public:
  LaunchPlan(Recorder& recorder, const LaunchCall& call, const Choice& choice)
      : skip(choice.skip.value_or(Skip::snapshot_failed)),
        recorder_(recorder),
        call_(call),
        number_(choice.number) {
    const KernelState* kernel = choice.kernel;
    if (!kernel) return;
    if (!choice.skip && (!quietly([&] { prepare(*kernel, range_of(call)); }) || !sandwich))
      pass_over(*kernel);
    if (!sandwich && settings_.mode != Mode::field) quietly([&] { mark_written(*kernel); });
  }

  Skip skip;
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
      plan.sandwich->enqueue_after(status == CL_SUCCESS ? kernel : nullptr,
                                   {call.wait_list, call.wait_count}, call.event != nullptr);
  if (event) *call.event = event;
  plan.sandwich.reset();
  return status;
}

cl_int count_skipped(Recorder& recorder, Skip reason, cl_int status) {
  // A call that the driver refuses is no launch.
  if (status == CL_SUCCESS)
    recorder.ledger().skip(reason);
  else
    --recorder.ledger().launches;
  return status;
}

template <class Enqueue>
[[gnu::noinline]] cl_int launch_by_plan(Recorder& recorder, const LaunchCall& call,
                                        const Choice& choice, Enqueue enqueue) {
  const auto pass_through = [&] { return enqueue(call.wait_count, call.wait_list, call.event); };
  LaunchPlan plan(recorder, call, choice);
  if (!plan.sandwich) return count_skipped(recorder, plan.skip, with_room(pass_through));
  cl_int status = record(plan, call, enqueue);
  if (status == CL_SUCCESS) return status;
  if (is_out_of_memory(status) && recorder.give_back_memory()) status = pass_through();
  return count_skipped(recorder, plan.skip, status);
}

template <class Enqueue>
cl_int launch(const LaunchCall& call, Enqueue enqueue) {
  const auto pass_through = [&] { return enqueue(call.wait_count, call.wait_list, call.event); };
  Recorder* running = is_launch(call) ? recorder() : nullptr;
  if (!running) return pass_through();

  const LoadedSettings& loaded = layer_settings();
  const Choice choice = choose(*running, loaded, call);
  if (choice.skip && loaded.settings.mode == Mode::field)
    return count_skipped(*running, *choice.skip, with_room(pass_through));
  return launch_by_plan(*running, call, choice, enqueue);
}

[[gnu::flatten]] cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel,
                                                  cl_uint dimensions, const size_t* offset,
                                                  const size_t* global, const size_t* local,
                                                  cl_uint wait_count, const cl_event* wait_list,
                                                  cl_event* event) {
  return launch({queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event},
                [&](auto... events) {
                  return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                       local, events...);
                });
}

cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event) {
  const size_t one = 1;
  return launch({queue, kernel, 1, nullptr, &one, &one, wait_count, wait_list, event},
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
