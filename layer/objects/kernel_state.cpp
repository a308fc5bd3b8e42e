#include "layer/objects/kernel_state.h"

#include "layer/quietly.h"

namespace clshadow {

void note_argument(cl_kernel kernel, cl_uint index, SetArgument::Kind kind, const void* value,
                   size_t size) noexcept {
  KernelState* state = kernels().borrow(kernel);
  if (!state || index >= state->arguments.size()) return;
  SetArgument& argument = state->arguments[index];
  argument.kind = kind;
  argument.size = size;
  argument.pointer = static_cast<const char*>(value);
  if (kind == SetArgument::Kind::bytes &&
      !quietly([&] { argument.bytes.assign(argument.pointer, size); }))
    argument.kind = SetArgument::Kind::unset;
}

}  // namespace clshadow
