// The commands that bring memory to the host. A driver may find room for it only at its first use.

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"

namespace clshadow {
namespace {

template <auto Entry, class... Rest>
void hook_read_in(cl_int(CL_API_CALL*& slot)(cl_command_queue, cl_mem, cl_bool, Rest...)) {
  slot = [](cl_command_queue queue, cl_mem memory, cl_bool blocks, Rest... rest) {
    const cl_int status =
        retry_if_out_of_memory([&] { return (driver.*Entry)(queue, memory, blocks, rest...); });
    return blocks ? after_waiting(status) : status;
  };
}

template <auto... Entries>
void hook_read(cl_icd_dispatch& table) {
  (hook_read_in<Entries>(table.*Entries), ...);
}

}  // namespace

void hook_reads(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_read<&Table::clEnqueueReadBuffer, &Table::clEnqueueReadBufferRect,
            &Table::clEnqueueReadImage>(table);
}

}  // namespace clshadow
