#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "layer/record/sampling.h"
#include "layer/sources/program_state.h"

namespace clshadow {

// An argument as the application set it. Handles are looked up only when a launch is recorded.
struct SetArgument {
  enum class Kind : uint8_t { unset, bytes, null_pointer, svm, usm };

  Kind kind = Kind::unset;
  // It holds 4 or 8 bytes, as nearly all do.
  bool is_short = false;
  size_t size = 0;
  // The bytes, if they fit, or else the pointer that was given.
  uint64_t word = 0;
};

// OpenCL lets only one thread at a time set a kernel's arguments, so this needs no lock.
struct KernelState {
  // These two are all that most calls touch, so they share a cache line.
  std::vector<SetArgument> arguments;
  std::shared_ptr<KernelHistory> history;
  std::string name;
  // Keeps the program's entry, which the application can get back from the kernel.
  std::shared_ptr<ProgramState> program;
  // By argument, the bytes that do not fit in its `word`.
  std::vector<std::string> long_values;
  // By the name that clSetKernelExecInfo was given, the addresses that it may reach besides.
  std::map<cl_uint, std::vector<uint64_t>> declared;
  // The application has said that it may reach any allocation of some kind.
  bool is_indirect = false;
  bool selected = true;

  [[nodiscard]] std::string_view bytes_of(size_t argument) const;
};

using Kernels = Registry<cl_kernel, KernelState>;
inline Kernels& kernels() { return never_destroyed<Kernels>(); }

void note_argument(cl_kernel kernel, cl_uint index, SetArgument::Kind kind, const void* value,
                   size_t size) noexcept;

// The word of an argument that already holds 4 or 8 bytes, and as many as `size`; otherwise null.
inline uint64_t* word_to_overwrite(cl_kernel kernel, cl_uint index, size_t size) {
  KernelState* state = Kernels::borrow_if_near(kernel);
  if (!state || index >= state->arguments.size()) return nullptr;
  SetArgument& argument = state->arguments[index];
  return argument.is_short && argument.size == size ? &argument.word : nullptr;
}

}  // namespace clshadow
