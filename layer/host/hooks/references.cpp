// The calls that retain, release, ask about or bind an object.

#include "layer/host/hooks/hooks.h"
#include "layer/host/hooks/uses.h"
#include "layer/host/refusals.h"
#include "layer/record/lifecycle.h"

namespace clshadow::host {
namespace {

template <auto Entry, Name Function>
void hook_use(cl_icd_dispatch& table) {
  table.*Entry = [](auto... arguments) {
    check_arguments(Function.text.data(), arguments...);
    return (recorded.*Entry)(arguments...);
  };
}

template <auto Entry, Name Function>
void hook_retain(cl_icd_dispatch& table) {
  table.*Entry = [](auto handle) {
    check_arguments(Function.text.data(), handle);
    const cl_int status = (recorded.*Entry)(handle);
    if (Watch* running = status == CL_SUCCESS ? running_watch() : nullptr)
      running->locked([&] {
        if (const SharedObject object = running->objects.find(handle))
          running->objects.retain(*object);
      });
    return status;
  };
}

// The count falls first: after the driver's release, another thread may get the same handle.
template <auto Entry, Name Function>
void hook_release(cl_icd_dispatch& table) {
  table.*Entry = [](auto handle) {
    Watch* running = running_watch();
    if (const SharedCall call = running ? running->call(Function.text.data()) : nullptr)
      running->locked([&] {
        const SharedObject object = running->objects.find(handle);
        if (object && running->check_alive(object, call))
          running->objects.release(handle, *object, call);
      });
    return (recorded.*Entry)(handle);
  };
}

// An answer can give a handle out again, or show that a command has ended.
void note_answer(const void* handle, cl_uint name, const void* value) {
  constexpr auto kHandleQueries = std::to_array<cl_uint>(
      {CL_QUEUE_CONTEXT, CL_MEM_CONTEXT, CL_MEM_ASSOCIATED_MEMOBJECT, CL_IMAGE_BUFFER,
       CL_SAMPLER_CONTEXT, CL_PROGRAM_CONTEXT, CL_KERNEL_CONTEXT, CL_KERNEL_PROGRAM,
       CL_EVENT_CONTEXT, CL_EVENT_COMMAND_QUEUE});
  Watch* running = running_watch();
  if (!running) return;
  const auto* answer = static_cast<const char*>(value);
  if (std::ranges::count(kHandleQueries, name) > 0)
    running->locked([&] { running->objects.revive(load<void*>(answer)); });
  if (name == CL_PROFILING_COMMAND_END || name == CL_PROFILING_COMMAND_COMPLETE ||
      (name == CL_EVENT_COMMAND_EXECUTION_STATUS && load<cl_int>(answer) <= CL_COMPLETE))
    running->locked([&] {
      if (const SharedObject event = running->objects.find(Object::Kind::event, handle))
        running->learn(event->point);
    });
}

template <auto Entry, Name Function>
void hook_query(cl_icd_dispatch& table) {
  table.*Entry = [](auto handle, auto name, size_t capacity, void* value, size_t* size_out) {
    check_arguments(Function.text.data(), handle);
    const cl_int status = (recorded.*Entry)(handle, name, capacity, value, size_out);
    if (status == CL_SUCCESS && value) note_answer(handle, name, value);
    return status;
  };
}

// `handle` may be anything that is as large as one.
void bind(Watch& running, cl_kernel kernel, cl_uint index, const void* handle) {
  running.locked([&] {
    const SharedObject known = running.objects.find(kernel);
    if (!known) return;
    SharedObject object = running.objects.find(Object::Kind::memory, handle);
    if (!object) object = running.objects.find(Object::Kind::sampler, handle);
    if (known->arguments.size() <= index) known->arguments.resize(index + 1);
    known->arguments[index] = running.objects.is_gone(object) ? nullptr : std::move(object);
  });
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  constexpr const char* kFunction = "clSetKernelArg";
  void* handle =
      value && size == sizeof(void*) ? load<void*>(static_cast<const char*>(value)) : nullptr;
  const bool are_alive = check_arguments(kFunction, kernel, static_cast<cl_mem>(handle),
                                         static_cast<cl_sampler>(handle));
  const cl_int status = recorded.clSetKernelArg(kernel, index, size, value);
  Watch* running = running_watch();
  if (running && status == CL_SUCCESS)
    bind(*running, kernel, index, handle);
  else if (running && are_alive)
    quietly(
        [&] { report_refused_argument(*running, kFunction, kernel, index, size, value, status); });
  return status;
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity,
                                   void* value, size_t* size_out) {
  Questions& asked = questions();
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_ITEM_SIZES)
    asked.group_size = true;
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) asked.local_memory = true;
  if (name == CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) asked.constant_memory = true;
  return recorded.clGetDeviceInfo(device, name, capacity, value, size_out);
}

cl_int CL_API_CALL get_group_info(cl_kernel kernel, cl_device_id device,
                                  cl_kernel_work_group_info name, size_t capacity, void* value,
                                  size_t* size_out) {
  check_arguments("clGetKernelWorkGroupInfo", kernel);
  if (name == CL_KERNEL_WORK_GROUP_SIZE) questions().group_size = true;
  return recorded.clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size_out);
}

}  // namespace

void hook_references(cl_icd_dispatch& table) {
  hook_retain<CL_ENTRY(clRetainContext)>(table);
  hook_retain<CL_ENTRY(clRetainCommandQueue)>(table);
  hook_retain<CL_ENTRY(clRetainMemObject)>(table);
  hook_retain<CL_ENTRY(clRetainSampler)>(table);
  hook_retain<CL_ENTRY(clRetainProgram)>(table);
  hook_retain<CL_ENTRY(clRetainKernel)>(table);
  hook_retain<CL_ENTRY(clRetainEvent)>(table);
  hook_release<CL_ENTRY(clReleaseContext)>(table);
  hook_release<CL_ENTRY(clReleaseCommandQueue)>(table);
  hook_release<CL_ENTRY(clReleaseMemObject)>(table);
  hook_release<CL_ENTRY(clReleaseSampler)>(table);
  hook_release<CL_ENTRY(clReleaseProgram)>(table);
  hook_release<CL_ENTRY(clReleaseKernel)>(table);
  hook_release<CL_ENTRY(clReleaseEvent)>(table);
  hook_query<CL_ENTRY(clGetContextInfo)>(table);
  hook_query<CL_ENTRY(clGetCommandQueueInfo)>(table);
  hook_query<CL_ENTRY(clGetMemObjectInfo)>(table);
  hook_query<CL_ENTRY(clGetImageInfo)>(table);
  hook_query<CL_ENTRY(clGetSamplerInfo)>(table);
  hook_query<CL_ENTRY(clGetProgramInfo)>(table);
  hook_query<CL_ENTRY(clGetKernelInfo)>(table);
  hook_query<CL_ENTRY(clGetEventInfo)>(table);
  hook_query<CL_ENTRY(clGetEventProfilingInfo)>(table);
  hook_use<CL_ENTRY(clFlush)>(table);
  hook_use<CL_ENTRY(clBuildProgram)>(table);
  hook_use<CL_ENTRY(clGetProgramBuildInfo)>(table);
  table.clSetKernelArg = set_argument;
  table.clGetDeviceInfo = get_device_info;
  table.clGetKernelWorkGroupInfo = get_group_info;
}

void report_at_exit() {
  Watch* running = running_watch();
  if (!running) return;
  running->locked([&] {
    running->loans.report_unawaited();
    if (!layer_settings().settings.leaks) return;
    for (HostFault& fault : running->objects.leaks()) running->journal.tell(std::move(fault));
  });
}

}  // namespace clshadow::host
