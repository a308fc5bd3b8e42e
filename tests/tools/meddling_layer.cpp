// Another loader layer, to chain with ours. It counts launches on standard error. With
// MEDDLE_ROOM=N it is also a device with room for only N buffers.

#include <CL/cl_icd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct State {
  const cl_icd_dispatch* next = nullptr;
  cl_icd_dispatch table{};
  std::atomic<long> buffers = 0;
};

State& state() {
  static State instance;
  return instance;
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  const char* room = secure_getenv("MEDDLE_ROOM");
  if (room && state().buffers >= std::strtol(room, nullptr, 10)) {
    if (status) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  ++state().buffers;
  return state().next->clCreateBuffer(context, flags, size, host, status);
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
