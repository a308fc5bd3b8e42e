#pragma once

#include <optional>

#include "layer/objects/kernel_state.h"
#include "layer/record/recorder.h"

namespace clshadow {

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
};

// What is decided of every launch. It is all that field mode does for most.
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
