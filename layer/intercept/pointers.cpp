// Memory that kernels are given by its address: SVM, unified shared memory, and buffers with device
// addresses.

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/intercept/wrapper.h"
#include "layer/objects/kernel_state.h"
#include "layer/objects/memory_state.h"
#include "layer/objects/waiting.h"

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

// A launch that cannot reach an allocation may still be taking a snapshot of it. False if none is.
template <class Free>
bool free_later(cl_context context, void* start, Free free) {
  const SharedMemory state = forget_addressed(reinterpret_cast<uintptr_t>(start));
  if (!state || state.use_count() == 1 || state->context != context) return false;
  if (!quietly([&] {
        state->when_unused = [=] {
          free(context, start);
          driver.clReleaseContext(context);
        };
      }))
    return false;
  driver.clRetainContext(context);
  return true;
}

void await_snapshots_of(const void* start) {
  Recorder* running = running_recorder();
  // The map holds one reference, and this call another.
  if (running && find_addressed(start).use_count() > 2)
    quietly([&] { running->give_back_memory(); });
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
  if (!free_later(context, start, driver.clSVMFree)) driver.clSVMFree(context, start);
}

cl_int CL_API_CALL enqueue_svm_free(cl_command_queue queue, cl_uint count, void** starts,
                                    void(CL_CALLBACK* own_function)(cl_command_queue, cl_uint,
                                                                    void**, void*),
                                    void* data, cl_uint wait_count, const cl_event* waits,
                                    cl_event* event) {
  for (cl_uint i = 0; starts && !own_function && i < count; ++i) await_snapshots_of(starts[i]);
  const cl_int status =
      driver.clEnqueueSVMFree(queue, count, starts, own_function, data, wait_count, waits, event);
  // With a function of its own, the application may keep the memory.
  for (cl_uint i = 0; status == CL_SUCCESS && starts && !own_function && i < count; ++i)
    forget_addressed(reinterpret_cast<uintptr_t>(starts[i]));
  return status;
}

template <class Allocate>
void* allocate_unified(MemoryState state, Allocate allocate) {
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

template <bool Blocks>
constexpr auto kFreeUnified = [](auto free, cl_context context, void* start) {
  if (Blocks) await_snapshots_of(start);
  return free_later(context, start, free) ? CL_SUCCESS : free(context, start);
};

// A blocking copy is where the application may first see a wrong result.
constexpr auto kCopy = [](auto copy, cl_command_queue queue, cl_bool blocks, auto... rest) {
  const cl_int status = copy(queue, blocks, rest...);
  return blocks ? after_waiting(status) : status;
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
  if (name == "clMemFreeINTEL") return wrap<clMemFreeINTEL_fn, kFreeUnified<false>>(function);
  if (name == "clMemBlockingFreeINTEL")
    return wrap<clMemFreeINTEL_fn, kFreeUnified<true>>(function);
  if (name == "clEnqueueMemcpyINTEL") return wrap<EnqueueCopy, kCopy>(function);
  if (name == "clSetKernelArgMemPointerINTEL")
    return wrap<clSetKernelArgMemPointerINTEL_fn, kSetPointer<ArgumentKind::usm>>(function);
  if (name == "clSetKernelArgDevicePointerEXT")
    return Wrapper<kSetPointer<ArgumentKind::svm>, cl_int, cl_kernel, cl_uint, cl_ulong>::wrap(
        function);
  return function;
}

}  // namespace clshadow
