#pragma once

#include <optional>

#include "layer/objects/kernel_state.h"
#include "layer/record/recorder.h"

namespace clshadow {

// What the host checks and the recording tell each other of one launch.
struct LaunchReceipt {
  SharedCall call;
  // Nothing if it was no launch.
  std::optional<uint64_t> number;
  uint64_t ticket = 0;
  std::optional<Skip> skip;

  void fill_in(LaunchNote& note) const {
    note.number = number.value_or(0);
    note.ticket = ticket;
    note.skip = skip;
  }
};

// The arguments of clEnqueueNDRangeKernel.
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
  bool is_task = false;
  LaunchReceipt* receipt = nullptr;

  [[nodiscard]] const char* function() const {
    return is_task ? "clEnqueueTask" : "clEnqueueNDRangeKernel";
  }
};

// Sizes that the call does not give, or cannot have, are left at their defaults.
Range range_of(const LaunchCall& call);

inline uint64_t shape_of(cl_uint dimensions, const size_t* global, const size_t* local) {
  uint64_t hash = 0;
  for (cl_uint d = 0; d < dimensions; ++d)
    hash = (hash * 1'000'003 + global[d]) * 8191 + (local ? local[d] : 0);
  return hash;
}

// What is decided of a launch before anything is recorded.
struct LaunchChoice {
  uint64_t number;
  const KernelState* kernel;
  // Nothing if the launch is to be recorded.
  std::optional<Skip> skip;
};

// Counts the launch, and says whether the settings and the sampling want it.
LaunchChoice choose_launch(Recorder& recorder, const LoadedSettings& loaded,
                           const LaunchCall& call);

}  // namespace clshadow
