#include "layer/objects/kernel_state.h"

#include "layer/quietly.h"

namespace clshadow {

std::string_view KernelState::bytes_of(size_t argument) const {
  const SetArgument& set = arguments[argument];
  if (set.size > sizeof set.word) return long_values[argument];
  return {reinterpret_cast<const char*>(&set.word), set.size};
}

void note_argument(cl_kernel kernel, cl_uint index, SetArgument::Kind kind, const void* value,
                   size_t size) noexcept {
  KernelState* state = kernels().borrow(kernel);
  if (!state || index >= state->arguments.size()) return;
  SetArgument& argument = state->arguments[index];
  argument = {.kind = kind, .size = size, .word = reinterpret_cast<uintptr_t>(value)};
  if (kind != SetArgument::Kind::bytes) return;
  argument.is_short = size == 4 || size == 8;
  const auto keep_long_value = [&] {
    state->long_values.resize(state->arguments.size());
    state->long_values[index].assign(static_cast<const char*>(value), size);
  };
  if (size <= sizeof argument.word)
    std::memcpy(&argument.word, value, size);
  else if (!quietly(keep_long_value))
    argument.kind = SetArgument::Kind::unset;
}

}  // namespace clshadow
