// Memory that kernels are given by its address: SVM, unified shared memory, and buffers with device
// addresses.

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/intercept/reads.h"
#include "layer/intercept/wrapper.h"
#include "layer/objects/kernel_state.h"
#include "layer/objects/memory_state.h"

namespace clshadow {
namespace {

using ArgumentKind = SetArgument::Kind;

// From cl_ext_buffer_device_address.
constexpr cl_uint kDevicePointers = 0x5002;

template <class Allocate>
void* allocate_tracked(MemoryState state, Allocate allocate) {
  void* start = nullptr;
  retry_if_out_of_memory([&] {
    start = allocate();
    return start ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
  });
  if (start)
    quietly([&] {
      state.pointer = static_cast<char*>(start);
      state.address = reinterpret_cast<uintptr_t>(start);
      state.storage = std::make_shared<Storage>(true);
      remember_addressed(std::move(state));
    });
  return start;
}

SharedMemory forget(const void* start) {
  return forget_addressed(reinterpret_cast<uintptr_t>(start));
}

// A launch that cannot reach an allocation may still be taking a snapshot of it. False if none is.
template <class Free>
bool free_later(const SharedMemory& state, cl_context context, Free free) {
  if (!state || state.use_count() == 1 || state->context != context) return false;
  if (!quietly([&] {
        state->when_unused = [free, context, start = state->pointer] {
          free(context, start);
          driver.clReleaseContext(context);
        };
      }))
    return false;
  driver.clRetainContext(context);
  return true;
}

void* CL_API_CALL allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size,
                               cl_uint alignment) {
  return allocate_tracked({.copy = driver.clEnqueueSVMMemcpy,
                           .context = context,
                           .size = size,
                           .has_host_atomics = (flags & CL_MEM_SVM_ATOMICS) != 0},
                          [&] { return driver.clSVMAlloc(context, flags, size, alignment); });
}

void CL_API_CALL free_svm(cl_context context, void* start) {
  if (!free_later(forget(start), context, driver.clSVMFree)) driver.clSVMFree(context, start);
}

// The allocations of one clEnqueueSVMFree, for when snapshots still read some of them.
struct QueuedFree {
  cl_context context;
  std::vector<SharedMemory> states;

  static void CL_CALLBACK run(cl_command_queue /*queue*/, cl_uint count, void** starts, void* raw) {
    const std::unique_ptr<QueuedFree> own(static_cast<QueuedFree*>(raw));
    for (cl_uint i = 0; i < count; ++i)
      if (!free_later(own->states[i], own->context, driver.clSVMFree))
        driver.clSVMFree(own->context, starts[i]);
  }
};

// Null if the driver can free them itself.
std::unique_ptr<QueuedFree> queued_free(cl_command_queue queue, std::span<void*> starts) {
  auto own = std::make_unique<QueuedFree>();
  bool is_read = false;
  for (void* start : starts) {
    SharedMemory state = find_addressed(start);
    if (state && state->pointer != start) state = nullptr;
    // The map holds one reference, and this call another.
    is_read |= state.use_count() > 2;
    own->states.push_back(std::move(state));
  }
  if (!is_read) return nullptr;
  own->context = query<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  return own;
}

cl_int CL_API_CALL enqueue_svm_free(cl_command_queue queue, cl_uint count, void** starts,
                                    void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**,
                                                                void*),
                                    void* data, cl_uint wait_count, const cl_event* waits,
                                    cl_event* event) {
  // With a function of its own, the application may keep the memory.
  const std::span freed(starts, starts && !function ? count : 0);
  std::unique_ptr<QueuedFree> own;
  quietly([&] { own = queued_free(queue, freed); });
  const cl_int status =
      driver.clEnqueueSVMFree(queue, count, starts, own ? QueuedFree::run : function,
                              own ? own.get() : data, wait_count, waits, event);
  if (status != CL_SUCCESS) return status;
  std::ignore = own.release();
  for (const void* start : freed) forget(start);
  return status;
}

template <class Allocate>
void* allocate_unified(MemoryState state, Allocate allocate) {
  state.is_unified = true;
  quietly([&] {
    const auto devices =
        query_list<cl_device_id>(driver.clGetContextInfo, state.context, CL_CONTEXT_DEVICES);
    if (!devices.empty())
      state.copy = extension_of<EnqueueCopy>(devices[0], "clEnqueueMemcpyINTEL");
  });
  return state.copy ? allocate_tracked(std::move(state), allocate) : allocate();
}

constexpr auto kAllocateOnHost = [](auto allocate, cl_context context, auto* properties,
                                    size_t size, auto... rest) {
  return allocate_unified({.context = context, .size = size},
                          [&] { return allocate(context, properties, size, rest...); });
};

template <bool IsShared>
constexpr auto kAllocateOnDevice = [](auto allocate, cl_context context, cl_device_id device,
                                      auto* properties, size_t size, auto... rest) {
  return allocate_unified({.context = context,
                           .device = IsShared ? nullptr : device,
                           .size = size,
                           .host_can_write = IsShared},
                          [&] { return allocate(context, device, properties, size, rest...); });
};

constexpr auto kFreeUnified = [](auto free, cl_context context, void* start) {
  return free_later(forget(start), context, free) ? CL_SUCCESS : free(context, start);
};

// This one cannot be put off, since the application may count on the wait.
constexpr auto kWaitAndFree = [](auto free, cl_context context, void* start) {
  const SharedMemory state = forget(start);
  if (Recorder* running = state ? running_recorder() : nullptr)
    quietly([&] { running->await_snapshots_of(state); });
  return after_waiting(free(context, start));
};

constexpr auto kCopy = [](auto enqueue, cl_command_queue queue, cl_bool blocks, void* to,
                          auto... rest) {
  const cl_int status = enqueue(queue, blocks, to, rest...);
  return blocks || !find_addressed(to) ? after_download(status, queue, blocks) : status;
};

template <ArgumentKind Kind>
constexpr auto kSetPointer = [](auto set, cl_kernel kernel, cl_uint index, auto address) {
  const cl_int status = set(kernel, index, address);
  if (status == CL_SUCCESS)
    note_argument(kernel, index, address ? Kind : ArgumentKind::null_pointer,
                  reinterpret_cast<const void*>(address),  // NOLINT(performance-no-int-to-ptr)
                  sizeof(cl_mem));
  return status;
};

void execution_info_set(cl_int status, cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                        const void* value) {
  KernelState* state = status == CL_SUCCESS ? kernels().borrow(kernel) : nullptr;
  if (!state || (!value && size > 0)) return;
  if (name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
      name <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL && size >= sizeof(cl_bool))
    state->is_indirect |= *static_cast<const cl_bool*>(value) != CL_FALSE;
  if (name != CL_KERNEL_EXEC_INFO_SVM_PTRS && name != CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL &&
      name != kDevicePointers)
    return;
  const auto* addresses = static_cast<const uint64_t*>(value);
  if (!quietly(
          [&] { state->declared[name].assign(addresses, addresses + size / sizeof(uint64_t)); }))
    state->is_indirect = true;
}

}  // namespace

void hook_pointers(cl_icd_dispatch& table) {
  table.clSVMAlloc = allocate_svm;
  table.clSVMFree = free_svm;
  table.clEnqueueSVMFree = enqueue_svm_free;
  table.clEnqueueSVMMemcpy = [](auto... arguments) {
    return kCopy(driver.clEnqueueSVMMemcpy, arguments...);
  };
  table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocks, auto... rest) {
    const cl_int status = driver.clEnqueueSVMMap(queue, blocks, rest...);
    return blocks ? after_waiting(status) : status;
  };
  table.clSetKernelArgSVMPointer = [](auto... arguments) {
    return kSetPointer<ArgumentKind::svm>(driver.clSetKernelArgSVMPointer, arguments...);
  };
  observe<&cl_icd_dispatch::clSetKernelExecInfo, execution_info_set>(table);
}

void* hook_pointer_extension(std::string_view name, void* function) {
  if (name == "clHostMemAllocINTEL") return wrap<clHostMemAllocINTEL_fn, kAllocateOnHost>(function);
  if (name == "clDeviceMemAllocINTEL")
    return wrap<clDeviceMemAllocINTEL_fn, kAllocateOnDevice<false>>(function);
  if (name == "clSharedMemAllocINTEL")
    return wrap<clSharedMemAllocINTEL_fn, kAllocateOnDevice<true>>(function);
  if (name == "clMemFreeINTEL") return wrap<clMemFreeINTEL_fn, kFreeUnified>(function);
  if (name == "clMemBlockingFreeINTEL") return wrap<clMemFreeINTEL_fn, kWaitAndFree>(function);
  if (name == "clEnqueueMemcpyINTEL") return wrap<EnqueueCopy, kCopy>(function);
  if (name == "clSetKernelArgMemPointerINTEL")
    return wrap<clSetKernelArgMemPointerINTEL_fn, kSetPointer<ArgumentKind::usm>>(function);
  if (name == "clSetKernelArgDevicePointerEXT")
    return Wrapper<kSetPointer<ArgumentKind::svm>, cl_int, cl_kernel, cl_uint, cl_ulong>::wrap(
        function);
  return function;
}

}  // namespace clshadow
