// Records two launches into a command buffer, and runs it three times. With an argument, it then
// changes an argument of a recorded kernel.

#include "tests/apps/extensions.h"

namespace {

constexpr size_t kCount = 256;

}  // namespace

int main(int argc, char** /*argv*/) {
  const Program app(R"(
    __kernel void add(__global int* d, int n) { d[get_global_id(0)] += n + (1 + 0); }
    __kernel void blend(__global const int* d, __global int* e) {
      e[get_global_id(0)] += 3 * d[255 - get_global_id(0)];
    })");
  cl_mem first = app.zeros(kCount * sizeof(int));
  cl_mem second = app.zeros(kCount * sizeof(int));
  cl_kernel add = app.kernel("add", first, 5);
  void* commands = call<void*>("clCreateCommandBufferKHR", 1U, &app.queue, kNone, kNone);
  cl_uint added = 0;
  require(call("clCommandNDRangeKernelKHR", commands, kNone, kNone, add, 1U, kNone, &kCount, kNone,
               0U, kNone, &added, kNone),
          "recording");
  require(
      call("clCommandNDRangeKernelKHR", commands, kNone, kNone, app.kernel("blend", first, second),
           1U, kNone, &kCount, kNone, 1U, &added, kNone, kNone),
      "recording");
  require(call("clFinalizeCommandBufferKHR", commands), "finalizing");
  // What was recorded keeps its own arguments.
  if (argc > 1) Program::set_arguments(add, first, 100);
  for (int run = 0; run < 3; ++run) {
    cl_event event = nullptr;
    require(call("clEnqueueCommandBufferKHR", 0U, kNone, commands, 0U, kNone, &event),
            "enqueueing");
    require(clWaitForEvents(1, &event), "clWaitForEvents");
    cl_command_type type = 0;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    clReleaseEvent(event);
    app.launch(add, kCount);
    std::printf("%x %u\n", type, app.digest(second, kCount));
  }
  require(call("clReleaseCommandBufferKHR", commands), "releasing");
}
