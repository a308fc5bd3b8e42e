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
  std::string bytes;
  size_t size = 0;
  const char* pointer = nullptr;
};

// OpenCL lets only one thread at a time set a kernel's arguments, so this needs no lock.
struct KernelState {
  std::string name;
  // Keeps the program's entry, which the application can get back from the kernel.
  std::shared_ptr<ProgramState> program;
  std::vector<SetArgument> arguments;
  // By the name that clSetKernelExecInfo was given, the addresses that it may reach besides.
  std::map<cl_uint, std::vector<uint64_t>> declared;
  // The application has said that it may reach any allocation of some kind.
  bool is_indirect = false;
  std::shared_ptr<KernelHistory> history;
  bool selected = true;
};

inline Registry<cl_kernel, KernelState>& kernels() {
  return never_destroyed<Registry<cl_kernel, KernelState>>();
}

void note_argument(cl_kernel kernel, cl_uint index, SetArgument::Kind kind, const void* value,
                   size_t size) noexcept;

}  // namespace clshadow
