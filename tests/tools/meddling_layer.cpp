// Another loader layer, to chain with ours. It counts launches on standard error, and can play a
// device in trouble:
//   MEDDLE_ROOM=N             has room for only N buffers
//   MEDDLE_READS_NEED_ROOM=N  fails a read of the second buffer while N or more exist
//   MEDDLE_FAILING_READ=N     ends the Nth read's event with an error

#include <CL/cl_icd.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct State {
  const cl_icd_dispatch* next = nullptr;
  cl_icd_dispatch table{};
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
  cl_mem buffer = state().next->clCreateBuffer(context, flags, size, host, status);
  if (++state().buffers == 2 && !state().second_buffer) state().second_buffer = buffer;
  return buffer;
}

cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                               size_t size, void* into, cl_uint count, const cl_event* waits,
                               cl_event* event) {
  const cl_icd_dispatch& next = *state().next;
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
  return state().next->clReleaseMemObject(buffer);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader fixes these names
#pragma GCC visibility push(default)
extern "C" cl_int clGetLayerInfo(cl_uint /*name*/, size_t /*capacity*/, void* value,
                                 size_t* /*size*/) {
  const cl_uint version = 100;
  if (value) std::memcpy(value, &version, sizeof version);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* next,
                              cl_uint* entries_out, const cl_icd_dispatch** table_out) {
  state().next = next;
  state().table.clCreateBuffer = create_buffer;
  state().table.clReleaseMemObject = release_buffer;
  state().table.clEnqueueReadBuffer = read_buffer;
  state().table.clEnqueueNDRangeKernel = [](auto... arguments) {
    std::fputs("other layer: launch\n", stderr);
    return state().next->clEnqueueNDRangeKernel(arguments...);
  };
  *entries_out = sizeof(cl_icd_dispatch) / sizeof(void*);
  *table_out = &state().table;
  return CL_SUCCESS;
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
