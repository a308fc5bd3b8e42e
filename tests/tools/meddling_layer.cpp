// Another loader layer, to chain with ours. It counts launches on standard error, and can play a
// device in trouble:
//   MEDDLE_ROOM=N             has room for only N buffers
//   MEDDLE_READS_NEED_ROOM=N  fails a read of the second buffer while N or more exist
//   MEDDLE_FAILING_READ=N     ends the Nth read's event with an error

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "tests/tools/test_layer.h"

namespace {

struct State {
  std::atomic<long> buffers = 0;
  std::atomic<long> reads = 0;
  std::atomic<cl_mem> second_buffer = nullptr;
};

State& state() {
  static State instance;
  return instance;
}

long number(const char* name) {
  const char* value = secure_getenv(name);
  return value ? std::strtol(value, nullptr, 10) : LONG_MAX;
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  if (state().buffers >= number("MEDDLE_ROOM")) {
    if (status) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = next_layer()->clCreateBuffer(context, flags, size, host, status);
  if (++state().buffers == 2 && !state().second_buffer) state().second_buffer = buffer;
  return buffer;
}

cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                               size_t size, void* into, cl_uint count, const cl_event* waits,
                               cl_event* event) {
  const cl_icd_dispatch& next = *next_layer();
  if (buffer == state().second_buffer && state().buffers >= number("MEDDLE_READS_NEED_ROOM"))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (++state().reads != number("MEDDLE_FAILING_READ"))
    return next.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, into, count, waits, event);
  cl_context context = nullptr;
  next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  *event = next.clCreateUserEvent(context, nullptr);
  return next.clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
}

cl_int CL_API_CALL release_buffer(cl_mem buffer) {
  --state().buffers;
  return next_layer()->clReleaseMemObject(buffer);
}

}  // namespace

void install_hooks(cl_icd_dispatch& table) {
  // As a tracing layer does, so that the table above ours does not lead back to the loader.
  table.clGetPlatformIDs = [](auto... arguments) {
    return next_layer()->clGetPlatformIDs(arguments...);
  };
  table.clCreateBuffer = create_buffer;
  table.clReleaseMemObject = release_buffer;
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueNDRangeKernel = [](auto... arguments) {
    std::fputs("other layer: launch\n", stderr);
    return next_layer()->clEnqueueNDRangeKernel(arguments...);
  };
}
