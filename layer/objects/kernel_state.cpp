#include "layer/objects/kernel_state.h"

#include <cstring>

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
  if (kind != SetArgument::Kind::bytes) return;
  // Nearly every call gives a handle or a scalar again, which takes no call to copy.
  if (size == 8 && argument.bytes.size() == 8)
    std::memcpy(argument.bytes.data(), value, 8);
  else if (size == 4 && argument.bytes.size() == 4)
    std::memcpy(argument.bytes.data(), value, 4);
  else if (!quietly([&] { argument.bytes.assign(argument.pointer, size); }))
    argument.kind = SetArgument::Kind::unset;
}

}  // namespace clshadow
