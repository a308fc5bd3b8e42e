// The calls that make objects.

#include "layer/host/hooks/hooks.h"
#include "layer/host/hooks/uses.h"
#include "layer/host/memory_objects.h"
#include "layer/intercept/wrapper.h"

namespace clshadow::host {
namespace {

// `describe` gets the new object under the lock.
template <class Handle, class Describe>
void note_made(const char* function, Handle handle, Describe describe) noexcept {
  Watch* running = handle ? watch() : nullptr;
  if (const SharedCall call = running ? running->call(function) : nullptr)
    running->locked(
        [&] { describe(*running, *running->objects.add(*kind_of<Handle>(), handle, call)); });
}

template <class Handle>
void made(const char* function, Handle handle, const void* /*first*/) {
  note_made(function, handle, [](Watch& /*watch*/, Object& /*object*/) {});
}

void made(const char* function, cl_event event, const void* /*context*/) {
  note_made(function, event,
            [](Watch& /*watch*/, Object& object) { object.point = std::make_shared<Point>(); });
}

void made(const char* function, cl_command_queue queue, const void* /*context*/) {
  if (!queue) return;
  const auto properties =
      query<cl_command_queue_properties>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  note_made(function, queue, [&](Watch& running, Object& object) {
    // Asking for the default device queue again gives the same one, and the host enqueues to none.
    if (properties & CL_QUEUE_ON_DEVICE) return running.objects.forget(queue);
    const bool in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    object.order = std::make_shared<QueueOrder>(QueueOrder{in_order});
    running.objects.has_out_of_order_queue |= !in_order;
  });
}

// `source` is a program, or the kernel that was cloned.
void made(const char* function, cl_kernel kernel, const void* source) {
  const auto state = kernels().find(kernel);
  note_made(function, kernel, [&](Watch& running, Object& object) {
    object.kernel_name = state ? state->name : "";
    object.program = running.objects.find(Object::Kind::program, source);
    if (const SharedObject original = running.objects.find(Object::Kind::kernel, source)) {
      object.program = original->program;
      object.arguments = original->arguments;
    }
  });
}

template <auto Entry, Name Function, class Handle, class First, class... Rest>
void hook_creation_in(Handle(CL_API_CALL*& slot)(First, Rest...)) {
  slot = [](First first, Rest... rest) {
    check_arguments(Function.text.data(), first, rest...);
    Handle handle = (recorded.*Entry)(first, rest...);
    made(Function.text.data(), handle, first);
    return handle;
  };
}

template <auto Entry, Name Function>
void hook_creation(cl_icd_dispatch& table) {
  hook_creation_in<Entry, Function>(table.*Entry);
}

// `Describe` gets the arguments that follow the context or the parent.
template <auto Entry, Name Function, auto Describe, class First, class... Rest>
void hook_memory_in(cl_mem(CL_API_CALL*& slot)(First, Rest...)) {
  slot = [](First first, Rest... rest) {
    check_arguments(Function.text.data(), first);
    NewMemory memory(Function.text.data(), Describe(rest...));
    cl_mem handle = (recorded.*Entry)(first, rest...);
    memory.end(handle);
    return handle;
  };
}

template <auto Entry, Name Function, auto Describe>
void hook_memory(cl_icd_dispatch& table) {
  hook_memory_in<Entry, Function, Describe>(table.*Entry);
}

constexpr auto kBuffer = [](cl_mem_flags flags, size_t size, void* host, cl_int* /*status*/) {
  return MemoryRequest{.flags = flags, .host = host, .buffer_size = size};
};

constexpr auto kImage = [](cl_mem_flags flags, const cl_image_format* /*format*/,
                           const cl_image_desc* shape, void* host, cl_int* /*status*/) {
  if (!shape) return MemoryRequest{};
  return MemoryRequest{
      .flags = flags,
      .host = host,
      .pitches = {.row_pitch = shape->image_row_pitch, .slice_pitch = shape->image_slice_pitch},
      .is_opaque = shape->num_mip_levels > 1};
};

constexpr auto kImage2d = [](cl_mem_flags flags, const cl_image_format* /*format*/,
                             size_t /*width*/, size_t /*height*/, size_t row, void* host,
                             cl_int* /*status*/) {
  return MemoryRequest{.flags = flags, .host = host, .pitches = {.row_pitch = row}};
};

constexpr auto kImage3d = [](cl_mem_flags flags, const cl_image_format* /*format*/,
                             size_t /*width*/, size_t /*height*/, size_t /*depth*/, size_t row,
                             size_t slice, void* host, cl_int* /*status*/) {
  return MemoryRequest{
      .flags = flags, .host = host, .pitches = {.row_pitch = row, .slice_pitch = slice}};
};

// A property may import memory that others write.
template <auto Describe>
constexpr auto kWithProperties = [](const cl_mem_properties* properties, auto... rest) {
  MemoryRequest request = Describe(rest...);
  request.is_foreign = properties && *properties != 0;
  return request;
};

constexpr auto kPart = [](auto... /*arguments*/) { return MemoryRequest{}; };
constexpr auto kForeign = [](auto... /*arguments*/) { return MemoryRequest{.is_foreign = true}; };

void hook_memory_creations(cl_icd_dispatch& table) {
  hook_memory<CL_ENTRY(clCreateBuffer), kBuffer>(table);
  hook_memory<CL_ENTRY(clCreateBufferWithProperties), kWithProperties<kBuffer>>(table);
  hook_memory<CL_ENTRY(clCreateSubBuffer), kPart>(table);
  hook_memory<CL_ENTRY(clCreateImage), kImage>(table);
  hook_memory<CL_ENTRY(clCreateImageWithProperties), kWithProperties<kImage>>(table);
  hook_memory<CL_ENTRY(clCreateImage2D), kImage2d>(table);
  hook_memory<CL_ENTRY(clCreateImage3D), kImage3d>(table);
  hook_memory<CL_ENTRY(clCreatePipe), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromGLBuffer), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromGLTexture), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromGLTexture2D), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromGLTexture3D), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromGLRenderbuffer), kForeign>(table);
  hook_memory<CL_ENTRY(clCreateFromEGLImageKHR), kForeign>(table);
}

cl_int CL_API_CALL create_kernels(cl_program program, cl_uint capacity, cl_kernel* created,
                                  cl_uint* count_out) {
  constexpr const char* kFunction = "clCreateKernelsInProgram";
  check_arguments(kFunction, program);
  cl_uint own_count = 0;
  cl_uint* count = count_out ? count_out : &own_count;
  const cl_int status = recorded.clCreateKernelsInProgram(program, capacity, created, count);
  for (cl_uint i = 0; status == CL_SUCCESS && created && i < std::min(*count, capacity); ++i)
    made(kFunction, created[i], program);
  return status;
}

// An event of another API's stands for nothing that the layer has seen.
template <auto Entry, class... Arguments>
void hook_foreign_event_in(cl_event(CL_API_CALL*& slot)(Arguments...)) {
  slot = [](Arguments... arguments) {
    cl_event event = (recorded.*Entry)(arguments...);
    if (Watch* running = running_watch()) running->locked([&] { running->objects.forget(event); });
    return event;
  };
}

template <Name Function>
constexpr auto kMake = [](auto make, cl_context context, auto... rest) {
  check_arguments(Function.text.data(), context);
  auto* handle = make(context, rest...);
  made(Function.text.data(), handle, context);
  return handle;
};

}  // namespace

void* hook_creation_extension(std::string_view name, void* function) {
  using Table = cl_icd_dispatch;
  if (name == "clCreateProgramWithILKHR")
    return wrap<decltype(Table::clCreateProgramWithIL), kMake<"clCreateProgramWithILKHR">>(
        function);
  if (name == "clCreateCommandQueueWithPropertiesKHR")
    return wrap<decltype(Table::clCreateCommandQueueWithProperties),
                kMake<"clCreateCommandQueueWithPropertiesKHR">>(function);
  return nullptr;
}

void hook_creations(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_memory_creations(table);
  hook_creation<CL_ENTRY(clCreateContext)>(table);
  hook_creation<CL_ENTRY(clCreateContextFromType)>(table);
  hook_creation<CL_ENTRY(clCreateCommandQueue)>(table);
  hook_creation<CL_ENTRY(clCreateCommandQueueWithProperties)>(table);
  hook_creation<CL_ENTRY(clCreateSampler)>(table);
  hook_creation<CL_ENTRY(clCreateSamplerWithProperties)>(table);
  hook_creation<CL_ENTRY(clCreateProgramWithSource)>(table);
  hook_creation<CL_ENTRY(clCreateProgramWithBinary)>(table);
  hook_creation<CL_ENTRY(clCreateProgramWithBuiltInKernels)>(table);
  hook_creation<CL_ENTRY(clCreateProgramWithIL)>(table);
  hook_creation<CL_ENTRY(clLinkProgram)>(table);
  hook_creation<CL_ENTRY(clCreateKernel)>(table);
  hook_creation<CL_ENTRY(clCloneKernel)>(table);
  hook_creation<CL_ENTRY(clCreateUserEvent)>(table);
  table.clCreateKernelsInProgram = create_kernels;
  hook_foreign_event_in<&Table::clCreateEventFromGLsyncKHR>(table.clCreateEventFromGLsyncKHR);
  hook_foreign_event_in<&Table::clCreateEventFromEGLSyncKHR>(table.clCreateEventFromEGLSyncKHR);
}

}  // namespace clshadow::host
