// The calls that make, use and free SVM and unified shared memory.

#include "layer/host/hooks/describers.h"
#include "layer/host/hooks/hooks.h"
#include "layer/host/hooks/uses.h"
#include "layer/host/memory_objects.h"
#include "layer/host/refusals.h"
#include "layer/host/watched_command.h"
#include "layer/intercept/wrapper.h"
#include "layer/objects/memory_state.h"
#include "layer/objects/waiting.h"

namespace clshadow::host {
namespace {

template <Name Function>
constexpr auto kAllocate = [](auto allocate, auto... arguments) {
  void* start = allocate(arguments...);
  const SharedMemory state = start ? find_addressed(start) : nullptr;
  Watch* running = state ? watch() : nullptr;
  if (const SharedCall call = running ? running->call(Function.text.data()) : nullptr)
    running->locked([&] {
      Object& object = *running->objects.add(Object::Kind::memory, handle_of(*state), call);
      object.memory = std::make_shared<const MemoryObject>(
          MemoryObject{.number = object.number,
                       .storage = object.number,
                       .size = state->size,
                       .created = call,
                       .flagged = call,
                       .address = state->address,
                       .is_host_writable = state->host_can_write});
      object.bytes = std::make_shared<Bytes>(Bytes{object.number});
      ++object.bytes->users;
      running->journal.tell(StorageAddress{object.memory, state->address});
      if (!state->host_can_write) running->journal.tell(StorageBorn{object.memory});
    });
  return start;
};

// Gives the commands that have used it, or null.
std::shared_ptr<Frontier> release_allocation(cl_mem handle, const char* function) {
  std::shared_ptr<Frontier> uses;
  Watch* running = handle ? running_watch() : nullptr;
  if (const SharedCall call = running ? running->call(function) : nullptr)
    running->locked([&] {
      const SharedObject object = running->objects.find(handle);
      if (object && object->bytes) uses = object->bytes->uses;
      if (object) running->objects.release(handle, *object, call);
    });
  return uses;
}

cl_mem allocation_at(const void* start) { return part_at(start, 0, Use::Kind::write).memory; }

template <Name Function>
constexpr auto kFree = [](auto free, cl_context context, void* start) {
  release_allocation(allocation_at(start), Function.text.data());
  return free(context, start);
};

template <Name Function>
constexpr auto kWaitAndFree = [](auto free, cl_context context, void* start) {
  const auto uses = release_allocation(allocation_at(start), Function.text.data());
  const cl_int status = free(context, start);
  if (Watch* running = uses && status == CL_SUCCESS ? running_watch() : nullptr)
    running->locked([&] { running->learn(*uses); });
  return status;
};

cl_int CL_API_CALL enqueue_free(cl_command_queue queue, cl_uint count, void** starts,
                                void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**,
                                                            void*),
                                void* data, cl_uint wait_count, const cl_event* waits,
                                cl_event* event) {
  constexpr const char* kName = "clEnqueueSVMFree";
  std::vector<cl_mem> handles;
  quietly([&] {
    for (cl_uint i = 0; starts && !function && i < count; ++i)
      handles.push_back(allocation_at(starts[i]));
  });
  const cl_int status = watched({kName, queue, wait_count, waits, event}, [&] {
    return recorded.clEnqueueSVMFree(queue, count, starts, function, data, wait_count, waits,
                                     event);
  });
  Watch* running = status == CL_SUCCESS ? running_watch() : nullptr;
  if (!running) return status;
  // Behind a user event, it may yet come after commands that are enqueued later.
  const bool is_in_turn = unset_user_events() == 0;
  for (cl_mem handle : handles) {
    if (is_in_turn)
      release_allocation(handle, kName);
    else
      running->locked([&] { running->objects.forget(handle); });
  }
  return status;
}

template <Name Function>
constexpr auto kBind = [](auto set, cl_kernel kernel, cl_uint index, auto address) {
  const char* function = Function.text.data();
  const auto* pointer =
      reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  const bool is_alive = check_arguments(function, kernel);
  const cl_int status = set(kernel, index, address);
  const Part part = part_at(pointer, 0, Use::Kind::argument);
  Watch* running = running_watch();
  if (running && status == CL_SUCCESS)
    running->locked([&] {
      const SharedObject known = running->objects.find(kernel);
      if (!known) return;
      if (known->arguments.size() <= index) known->arguments.resize(index + 1);
      known->arguments[index] = running->objects.find(part.memory);
    });
  else if (running && is_alive)
    quietly([&] {
      report_refused_argument(*running, function, kernel, index, sizeof pointer, pointer, status);
    });
  return status;
};

template <Name Function>
constexpr auto kCopyBytes = [](auto copy, cl_command_queue queue, cl_bool blocks, void* to,
                               const void* from, size_t size, cl_uint count, const cl_event* waits,
                               cl_event* event) {
  Request request{Function.text.data(), queue, count, waits, event, blocks != CL_FALSE};
  const Part source = part_at(from, size, Use::Kind::read);
  const Part target = part_at(to, size, Use::Kind::write);
  if (source.memory && target.memory) {
    request.kind = HostCommand::Kind::copy;
    request.parts = {source, target};
  } else if (source.memory || target.memory) {
    request.parts[0] = source.memory ? source : target;
    request.host = source.memory ? to : from;
    request.host_box.emplace();
  } else {
    expect_other_writers();
  }
  return watched(request, [&] { return copy(queue, blocks, to, from, size, count, waits, event); });
};

// A command that takes a pointer and, `SizeAt` arguments later, a size.
template <Name Function, Use::Kind Kind, size_t SizeAt>
constexpr auto kOnBytes = [](auto enqueue, cl_command_queue queue, auto* pointer, auto... rest) {
  const std::tuple all(rest...);
  constexpr size_t kCount = sizeof...(rest);
  Request request{Function.text.data(), queue, std::get<kCount - 3>(all), std::get<kCount - 2>(all),
                  std::get<kCount - 1>(all)};
  request.parts[0] = part_at(pointer, std::get<SizeAt>(all), Kind);
  if (!request.parts[0].memory && Kind == Use::Kind::write) expect_other_writers();
  return watched(request, [&] { return enqueue(queue, pointer, rest...); });
};

}  // namespace

Part part_at(const void* pointer, size_t size, Use::Kind kind) {
  const SharedMemory memory = find_addressed(pointer);
  const uint64_t offset = memory ? reinterpret_cast<uintptr_t>(pointer) - memory->address : 0;
  if (!memory || offset == memory->size) return {};
  return {handle_of(*memory), kind, Part::Unit::bytes, Box::of(offset, size)};
}

void hook_allocations(cl_icd_dispatch& table) {
  table.clSVMAlloc = [](auto... all) {
    return kAllocate<"clSVMAlloc">(recorded.clSVMAlloc, all...);
  };
  table.clSVMFree = [](auto... all) { kFree<"clSVMFree">(recorded.clSVMFree, all...); };
  table.clEnqueueSVMFree = enqueue_free;
  table.clSetKernelArgSVMPointer = [](auto... all) {
    return kBind<"clSetKernelArgSVMPointer">(recorded.clSetKernelArgSVMPointer, all...);
  };
  table.clEnqueueSVMMemcpy = [](auto... all) {
    return kCopyBytes<"clEnqueueSVMMemcpy">(recorded.clEnqueueSVMMemcpy, all...);
  };
  table.clEnqueueSVMMemFill = [](auto... all) {
    return kOnBytes<"clEnqueueSVMMemFill", Use::Kind::write, 2>(recorded.clEnqueueSVMMemFill,
                                                                all...);
  };
}

#define CLSHADOW_FOLLOW(entry, around, ...) \
  if (name == #entry) return wrap<entry##_fn, around<#entry __VA_OPT__(, ) __VA_ARGS__>>(function)

void* hook_allocation_extension(std::string_view name, void* function) {
  CLSHADOW_FOLLOW(clHostMemAllocINTEL, kAllocate);
  CLSHADOW_FOLLOW(clDeviceMemAllocINTEL, kAllocate);
  CLSHADOW_FOLLOW(clSharedMemAllocINTEL, kAllocate);
  CLSHADOW_FOLLOW(clMemFreeINTEL, kFree);
  CLSHADOW_FOLLOW(clMemBlockingFreeINTEL, kWaitAndFree);
  CLSHADOW_FOLLOW(clSetKernelArgMemPointerINTEL, kBind);
  CLSHADOW_FOLLOW(clEnqueueMemcpyINTEL, kCopyBytes);
  CLSHADOW_FOLLOW(clEnqueueMemFillINTEL, kOnBytes, Use::Kind::write, 2);
  CLSHADOW_FOLLOW(clEnqueueMemsetINTEL, kOnBytes, Use::Kind::write, 1);
  CLSHADOW_FOLLOW(clEnqueueMigrateMemINTEL, kOnBytes, Use::Kind::migrate, 0);
  CLSHADOW_FOLLOW(clEnqueueMemAdviseINTEL, kOnBytes, Use::Kind::migrate, 0);
  if (name == "clSetKernelArgDevicePointerEXT")
    return Wrapper<kBind<"clSetKernelArgDevicePointerEXT">, cl_int, cl_kernel, cl_uint,
                   cl_ulong>::wrap(function);
  return nullptr;
}

}  // namespace clshadow::host
