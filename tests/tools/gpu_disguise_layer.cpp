// A layer to put below ours. It calls the device a GPU with DISGUISE_MEMORY bytes, so that the ways
// off a GPU can be tested without one. At exit it prints what was read and allocated. It also says
// when a second thread uses a queue that the first has launched kernels in.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "tests/tools/test_layer.h"

namespace {

struct Use {
  size_t now = 0;
  size_t most = 0;
};

struct Counts {
  std::mutex mutex;
  std::atomic<size_t> read = 0;
  std::atomic<size_t> reads = 0;
  Use on_device;
  Use pinned;
  std::set<cl_command_queue> launched_in;
};

Counts& counts() {
  static Counts& instance = *new Counts;
  return instance;
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity,
                                   void* value, size_t* size) {
  const cl_int status = next_layer()->clGetDeviceInfo(device, name, capacity, value, size);
  if (status != CL_SUCCESS || !value) return status;
  if (name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (const char* memory = secure_getenv("DISGUISE_MEMORY");
      memory && name == CL_DEVICE_GLOBAL_MEM_SIZE)
    *static_cast<cl_ulong*>(value) = std::strtoull(memory, nullptr, 10);
  return status;
}

struct Allocation {
  Use& use;
  size_t size;
};

void CL_CALLBACK on_destroyed(cl_mem /*buffer*/, void* raw) {
  const auto* allocation = static_cast<Allocation*>(raw);
  const std::lock_guard lock(counts().mutex);
  allocation->use.now -= allocation->size;
  delete allocation;
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  cl_mem buffer = next_layer()->clCreateBuffer(context, flags, size, host, status);
  if (!buffer) return nullptr;
  Use& use =
      flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) ? counts().pinned : counts().on_device;
  next_layer()->clSetMemObjectDestructorCallback(buffer, on_destroyed, new Allocation{use, size});
  const std::lock_guard lock(counts().mutex);
  use.now += size;
  use.most = std::max(use.most, use.now);
  return buffer;
}

template <auto kFunction, class... Rest>
cl_int CL_API_CALL use_queue(cl_command_queue queue, Rest... rest) {
  if (gettid() != getpid()) {
    const std::lock_guard lock(counts().mutex);
    if (counts().launched_in.contains(queue))
      std::fputs("disguise: a queue was used from a second thread\n", stderr);
  }
  return (next_layer()->*kFunction)(queue, rest...);
}

void print_counts() {
  const std::lock_guard lock(counts().mutex);
  std::fprintf(stderr, "disguise: read %zu device %zu pinned %zu in %zu reads\n",
               counts().read.load(), counts().on_device.most, counts().pinned.most,
               counts().reads.load());
}

}  // namespace

void install_hooks(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = [](auto... arguments) {
    return next_layer()->clGetPlatformIDs(arguments...);
  };
  table.clGetDeviceInfo = get_device_info;
  table.clCreateBuffer = create_buffer;
  table.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                 size_t offset, size_t size, auto... rest) {
    counts().read += size;
    ++counts().reads;
    return next_layer()->clEnqueueReadBuffer(queue, buffer, blocks, offset, size, rest...);
  };
  table.clCreateCommandQueue = [](auto... arguments) {
    cl_command_queue queue = next_layer()->clCreateCommandQueue(arguments...);
    const std::lock_guard lock(counts().mutex);
    counts().launched_in.erase(queue);
    return queue;
  };
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, auto... rest) {
    if (gettid() == getpid()) {
      const std::lock_guard lock(counts().mutex);
      counts().launched_in.insert(queue);
    }
    return next_layer()->clEnqueueNDRangeKernel(queue, rest...);
  };
  table.clEnqueueMarkerWithWaitList = use_queue<&cl_icd_dispatch::clEnqueueMarkerWithWaitList>;
  table.clFlush = use_queue<&cl_icd_dispatch::clFlush>;
  table.clReleaseCommandQueue = use_queue<&cl_icd_dispatch::clReleaseCommandQueue>;
  std::atexit(print_counts);
}
