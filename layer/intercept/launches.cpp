// Launches. Most of field mode's are only counted, so that path is kept short and in one piece.

#include "layer/intercept/launches.h"

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/record/launch_plan.h"

namespace clshadow {
namespace {

// False if the driver will refuse the call, or run no work-item.
bool is_launch(const LaunchCall& call) {
  if (!call.queue || (call.wait_count == 0) != (call.wait_list == nullptr) || call.dimensions < 1 ||
      call.dimensions > 3 || !call.global)
    return false;
  for (cl_uint d = 0; d < call.dimensions; ++d)
    if (call.global[d] == 0) return false;
  return true;
}

cl_int enqueue(const LaunchCall& call, cl_uint wait_count, const cl_event* wait_list,
               cl_event* event) {
  if (call.is_task)
    return driver.clEnqueueTask(call.queue, call.kernel, wait_count, wait_list, event);
  return driver.clEnqueueNDRangeKernel(call.queue, call.kernel, call.dimensions, call.offset,
                                       call.global, call.local, wait_count, wait_list, event);
}

cl_int enqueue_between(Recorder& recorder, std::unique_ptr<LaunchSnapshots> snapshots,
                       const LaunchCall& call) {
  const std::span given(call.wait_list, call.wait_count);
  cl_event snapshot = snapshots->enqueue_before(given, call.event != nullptr);
  std::vector<cl_event> waits;
  if (snapshot)
    quietly([&] {
      waits.reserve(call.wait_count + 1);
      waits.assign(call.wait_list, call.wait_list + call.wait_count);
      waits.push_back(snapshot);
    });
  cl_event kernel = nullptr;
  cl_event* own_event = snapshots->needs_event() ? &kernel : nullptr;
  const cl_int status = waits.empty() ? enqueue(call, call.wait_count, call.wait_list, own_event)
                                      : enqueue(call, call.wait_count + 1, waits.data(), own_event);
  cl_event event = snapshots->enqueue_after(status, kernel, given, call.event != nullptr);
  if (event) *call.event = event;
  if (call.receipt) call.receipt->ticket = snapshots->ticket();
  const std::shared_ptr<Recording> recording = snapshots->to_collect();
  snapshots.reset();
  if (recording) recorder.collector().after_launch(recording);
  return status;
}

[[gnu::noinline]] void note_skipped(Recorder& recorder, const LaunchChoice& choice, Skip reason) {
  recorder.skip_notes().add(choice.kernel ? std::string_view(choice.kernel->name) : "", reason,
                            choice.number);
}

cl_int count_skipped(Recorder& recorder, const LaunchChoice& choice, Skip reason, cl_int status) {
  // A call that the driver refuses is no launch.
  if (status != CL_SUCCESS) {
    --recorder.ledger().launches;
    return status;
  }
  if (reason == Skip::not_sampled)
    count_launch_in(recorder.ledger().skipped[static_cast<size_t>(reason)]);
  else
    recorder.ledger().skip(reason);
  if (reason != Skip::not_sampled && reason != Skip::not_selected)
    note_skipped(recorder, choice, reason);
  return status;
}

[[gnu::noinline]] cl_int launch_by_plan(Recorder& recorder, const LaunchCall& call,
                                        const LaunchChoice& choice) {
  const auto pass_through = [&] {
    return enqueue(call, call.wait_count, call.wait_list, call.event);
  };
  LaunchPlan plan(recorder, layer_settings().settings, call, choice);
  auto snapshots = plan.take_snapshots();
  if (call.receipt) call.receipt->number = choice.number;
  cl_int status = CL_SUCCESS;
  if (snapshots) {
    status = enqueue_between(recorder, std::move(snapshots), call);
    if (status == CL_SUCCESS) return status;
    if (is_out_of_memory(status) && recorder.give_back_memory()) status = pass_through();
  } else {
    status = retry_if_out_of_memory(pass_through);
  }
  if (call.receipt) call.receipt->skip = plan.skip();
  return count_skipped(recorder, choice, plan.skip(), status);
}

[[gnu::noinline, gnu::flatten]] cl_int launch(const LaunchCall& call) {
  const auto pass_through = [&] {
    return enqueue(call, call.wait_count, call.wait_list, call.event);
  };
  Recorder* running = is_launch(call) ? recorder() : nullptr;
  if (!running) return pass_through();

  const LoadedSettings& loaded = layer_settings();
  const LaunchChoice choice = choose_launch(*running, loaded, call);
  if (!choice.skip || loaded.settings.mode != Mode::field)
    return launch_by_plan(*running, call, choice);
  const cl_int status = retry_if_out_of_memory(pass_through);
  running->collector().after_unsampled_launch();
  return count_skipped(*running, choice, *choice.skip, status);
}

// The driver empties the caches at each launch, so a routine one touches as little as it can.
[[gnu::flatten]] cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel,
                                                  cl_uint dimensions, const size_t* offset,
                                                  const size_t* global, const size_t* local,
                                                  cl_uint wait_count, const cl_event* wait_list,
                                                  cl_event* event) {
  Ledger* ledger = launchers().ledger_for(queue);
  const KernelState* state = ledger ? Kernels::borrow_if_near(kernel) : nullptr;
  if (state && global && dimensions <= 3 &&
      state->history->is_routine(shape_of(dimensions, global, local))) [[likely]] {
    const cl_int status = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                        local, wait_count, wait_list, event);
    if (status == CL_SUCCESS) [[likely]] {
      count_alone(ledger->launches);
      count_alone(ledger->skipped[static_cast<size_t>(Skip::not_sampled)]);
      state->history->count_routine();
    }
    if (!is_out_of_memory(status)) return status;
  }
  return launch({queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event});
}

constexpr auto kNativeKernelEnqueued = [](cl_int status, auto... /*arguments*/) {
  distrust_write_tracking();
  if (Recorder* running = status == CL_SUCCESS ? recorder() : nullptr)
    running->count_skipped(Skip::native_kernel);
};

}  // namespace

cl_int enqueue_launch(const LaunchCall& call) { return launch(call); }

void hook_launches(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = [](auto... arguments) { return launch(task_call(arguments...)); };
  observe<&cl_icd_dispatch::clEnqueueNativeKernel, kNativeKernelEnqueued>(table);
}

}  // namespace clshadow
