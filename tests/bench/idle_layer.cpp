// A layer to put under ours, which drops each launch that asks for no event. With the driver's time
// and noise out of the way, what is left of a launch that is not sampled is our own cost.

#include <tuple>

#include "tests/tools/test_layer.h"

void install_hooks(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = [](auto... arguments) {
    const cl_event* event = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    return event ? next_layer()->clEnqueueNDRangeKernel(arguments...) : CL_SUCCESS;
  };
}
