// A driver may give a memory object its room only at its first use, which can be a read.

#include "layer/hooks.h"
#include "layer/room.h"

namespace clshadow {
namespace {

template <auto Entry, class... Arguments>
void hook_read_in(cl_int(CL_API_CALL*& slot)(Arguments...)) {
  slot = [](Arguments... arguments) {
    return with_room([&] { return (driver.*Entry)(arguments...); });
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
