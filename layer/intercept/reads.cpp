// The commands that bring memory to the host. A driver may find room for it only at its first use.

#include "layer/intercept/reads.h"

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/objects/waiting.h"
#include "layer/snapshot/copy_commands.h"

namespace clshadow {
namespace {

// A short program may end with a download still queued, whose target is gone by then. Alone it
// would be over before the download, but we wait at exit. So its first downloads end at once.
void let_early_download_end(cl_command_queue queue) {
  constexpr int kEarly = 32;
  constexpr int kEarlyInTheField = 2;
  static std::atomic<int> seen = 0;
  if (!running_recorder()) return;
  const bool is_field = layer_settings().settings.mode == Mode::field;
  if (seen >= (is_field ? kEarlyInTheField : kEarly) || !may_wait_for_device()) return;
  ++seen;
  // The kernel may be waiting for the host.
  if (!reach({QueueFacts{.handle = queue}, {}}, Seconds(is_field ? 0.25 : 2))) seen = kEarly;
}

template <auto Entry, class... Rest>
void hook_read_in(cl_int(CL_API_CALL*& slot)(cl_command_queue, cl_mem, cl_bool, Rest...)) {
  slot = [](cl_command_queue queue, cl_mem memory, cl_bool blocks, Rest... rest) {
    const cl_int status =
        retry_if_out_of_memory([&] { return (driver.*Entry)(queue, memory, blocks, rest...); });
    return after_download(status, queue, blocks);
  };
}

template <auto... Entries>
void hook_read(cl_icd_dispatch& table) {
  (hook_read_in<Entries>(table.*Entries), ...);
}

}  // namespace

// A blocking one is where the application may first see a wrong result.
cl_int after_download(cl_int status, cl_command_queue queue, cl_bool blocks) noexcept {
  if (blocks) return after_waiting(status);
  if (status == CL_SUCCESS) quietly([&] { let_early_download_end(queue); });
  return status;
}

void hook_reads(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_read<&Table::clEnqueueReadBuffer, &Table::clEnqueueReadBufferRect,
            &Table::clEnqueueReadImage>(table);
}

}  // namespace clshadow
