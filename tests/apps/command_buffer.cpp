// Records two launches into a command buffer, and runs it three times: command_buffer [SCENARIO].

#include "tests/apps/extensions.h"

namespace {

constexpr size_t kCount = 256;

void* holding(const Program& app, cl_kernel kernel, const cl_ulong* properties) {
  void* commands = call<void*>("clCreateCommandBufferKHR", 1U, &app.queue, properties, kNone);
  require(call("clCommandNDRangeKernelKHR", commands, kNone, kNone, kernel, 1U, kNone, &kCount,
               kNone, 0U, kNone, kNone, kNone),
          "recording");
  require(call("clFinalizeCommandBufferKHR", commands), "finalizing");
  return commands;
}

int overtake(const Program& app, cl_kernel kernel) {
  const std::vector<cl_ulong> simultaneous_use{0x1293, 1, 0};
  void* commands = holding(app, kernel, simultaneous_use.data());
  cl_event gate = clCreateUserEvent(app.context, nullptr);
  cl_command_queue second = app.new_queue();
  clFinish(app.queue);
  require(call("clEnqueueCommandBufferKHR", 0U, kNone, commands, 1U, &gate, kNone), "enqueueing");
  require(call("clEnqueueCommandBufferKHR", 1U, &second, commands, 0U, kNone, kNone), "enqueueing");
  clFinish(second);
  clSetUserEventStatus(gate, CL_COMPLETE);
  return clFinish(app.queue);
}

// Two copies of the buffer take a little under a thousandth of the device's memory.
int make_several(const Program& app) {
  cl_ulong memory = 0;
  clGetDeviceInfo(app.device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, nullptr);
  cl_kernel add = app.kernel("add", app.zeros(memory / 2400 / 4 * 4), 5);
  for (int i = 0; i < 3; ++i)
    require(
        call("clEnqueueCommandBufferKHR", 0U, kNone, holding(app, add, nullptr), 0U, kNone, kNone),
        "enqueueing");
  return clFinish(app.queue);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  const Program app(R"(
    __kernel void add(__global int* d, int n) { d[get_global_id(0)] += n + (1 + 0); }
    __kernel void blend(__global const int* d, __global int* e) {
      e[get_global_id(0)] += 3 * d[255 - get_global_id(0)];
    })");
  cl_mem first = app.zeros(kCount * sizeof(int));
  cl_mem second = app.zeros(kCount * sizeof(int));
  cl_kernel add = app.kernel("add", first, 5);
  if (scenario == "overtakes") return overtake(app, add);
  if (scenario == "makes-several") return make_several(app);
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
  if (scenario == "changes-an-argument") Program::set_arguments(add, first, 100);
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
