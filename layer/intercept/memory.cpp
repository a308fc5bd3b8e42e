#include <algorithm>

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/objects/memory_state.h"

namespace clshadow {
namespace {

ImageShape shape_of(cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return std::max<uint64_t>(query<size_t>(driver.clGetImageInfo, image, name), 1);
  };
  const auto format = query<cl_image_format>(driver.clGetImageInfo, image, CL_IMAGE_FORMAT);
  ImageShape shape{.type = type,
                   .channel_order = format.image_channel_order,
                   .channel_type = format.image_channel_data_type,
                   .pixel_bytes = static_cast<uint32_t>(size(CL_IMAGE_ELEMENT_SIZE))};
  shape.extent[0] = size(CL_IMAGE_WIDTH);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
      type == CL_MEM_OBJECT_IMAGE3D)
    shape.extent[1] = size(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.extent[2] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) shape.extent[2] = size(CL_IMAGE_DEPTH);
  return shape;
}

MemoryState describe_memory(cl_mem memory, bool shared_with_graphics) {
  const auto get = driver.clGetMemObjectInfo;
  const auto type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  const auto flags = query<cl_mem_flags>(get, memory, CL_MEM_FLAGS);
  const auto base = memory_objects().find(query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT));
  MemoryState state{
      .handle = memory,
      .size = query<size_t>(get, memory, CL_MEM_SIZE),
      .is_pipe = type == CL_MEM_OBJECT_PIPE,
      .host_can_read = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0 &&
                       (!base || base->host_can_read),
      .storage =
          base ? base->storage
               : std::make_shared<Storage>(shared_with_graphics || (flags & CL_MEM_USE_HOST_PTR))};
  if (type != CL_MEM_OBJECT_BUFFER && !state.is_pipe) {
    state.image = shape_of(memory, type);
    state.size = volume(state.image->extent) * state.image->pixel_bytes;
  } else if (base) {
    state.parent = base->handle;
    state.offset = query<size_t>(get, memory, CL_MEM_OFFSET);
  }
  return state;
}

// NVIDIA's driver can give the handle to a new object before it calls back for the old one.
void CL_CALLBACK memory_destroyed(cl_mem memory, void* raw) {
  const std::unique_ptr<std::weak_ptr<const MemoryState>> state(
      static_cast<std::weak_ptr<const MemoryState>*>(raw));
  if (const auto destroyed = state->lock()) memory_objects().remove(memory, *destroyed);
}

void track_memory(cl_mem memory, bool shared_with_graphics) {
  const auto state =
      std::make_shared<const MemoryState>(describe_memory(memory, shared_with_graphics));
  auto link = std::make_unique<std::weak_ptr<const MemoryState>>(state);
  if (driver.clSetMemObjectDestructorCallback(memory, memory_destroyed, link.get()) != CL_SUCCESS)
    return;
  std::ignore = link.release();
  memory_objects().add(memory, state);
}

template <auto Entry, bool Graphics, class... Arguments>
cl_mem CL_API_CALL create_memory(Arguments... arguments) {
  cl_mem memory = create_with_retry<Entry>(arguments...);
  if (memory) quietly([&] { track_memory(memory, Graphics); });
  return memory;
}

template <auto Entry, bool Graphics, class... Arguments>
void hook_creation_in(cl_mem(CL_API_CALL*& slot)(Arguments...)) {
  slot = create_memory<Entry, Graphics, Arguments...>;
}

template <bool Graphics, auto... Entries>
void hook_creation(cl_icd_dispatch& table) {
  (hook_creation_in<Entries, Graphics>(table.*Entries), ...);
}

void track_svm(void* start, cl_svm_mem_flags flags, size_t size) {
  if (!start) return;
  quietly([&] {
    remember_svm({.svm = static_cast<char*>(start),
                  .size = size,
                  .has_host_atomics = (flags & CL_MEM_SVM_ATOMICS) != 0,
                  .storage = std::make_shared<Storage>(true)});
  });
}

void* CL_API_CALL allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size,
                               cl_uint alignment) {
  void* start = nullptr;
  retry_if_out_of_memory([&] {
    start = driver.clSVMAlloc(context, flags, size, alignment);
    return start ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
  });
  track_svm(start, flags, size);
  return start;
}

void CL_API_CALL free_svm(cl_context context, void* start) {
  forget_svm(start);
  driver.clSVMFree(context, start);
}

// With a function of its own, the application may keep the memory.
constexpr auto kSvmFreeEnqueued = [](cl_int status, cl_command_queue /*queue*/, cl_uint count,
                                     void** starts, auto own_function, auto... /*rest*/) {
  for (cl_uint i = 0; status == CL_SUCCESS && !own_function && i < count; ++i)
    forget_svm(starts[i]);
};

constexpr auto kSamplerCreated = [](cl_sampler sampler, auto... /*arguments*/) {
  if (!sampler) return;
  const auto get = [&](cl_sampler_info name) {
    return query<cl_uint>(driver.clGetSamplerInfo, sampler, name);
  };
  quietly([&] {
    samplers().add(sampler, std::make_shared<Sampler>(Sampler{
                                get(CL_SAMPLER_NORMALIZED_COORDS) != 0,
                                get(CL_SAMPLER_ADDRESSING_MODE), get(CL_SAMPLER_FILTER_MODE)}));
  });
};

}  // namespace

void hook_memory(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  hook_creation<false, &Table::clCreateBuffer, &Table::clCreateBufferWithProperties,
                &Table::clCreateSubBuffer, &Table::clCreateImage,
                &Table::clCreateImageWithProperties, &Table::clCreateImage2D,
                &Table::clCreateImage3D, &Table::clCreatePipe>(table);
  hook_creation<true, &Table::clCreateFromGLBuffer, &Table::clCreateFromGLTexture,
                &Table::clCreateFromGLTexture2D, &Table::clCreateFromGLTexture3D,
                &Table::clCreateFromGLRenderbuffer>(table);
  table.clSVMAlloc = allocate_svm;
  observe<&Table::clEnqueueSVMFree, kSvmFreeEnqueued>(table);
  table.clSVMFree = free_svm;
}

void hook_samplers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateSampler, kSamplerCreated>(table);
  observe<&Table::clCreateSamplerWithProperties, kSamplerCreated>(table);
  count_references<&Table::clRetainSampler, &Table::clReleaseSampler, samplers>(table);
}

}  // namespace clshadow
