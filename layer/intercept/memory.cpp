#include <algorithm>

#include "layer/intercept/hooks.h"
#include "layer/intercept/memory_retry.h"
#include "layer/objects/memory_state.h"
#include "layer/record/lifecycle.h"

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

// From cl_ext_buffer_device_address.
constexpr cl_mem_info kDeviceAddress = 0x5001;

MemoryState describe_memory(cl_mem memory, bool shared_with_graphics, bool may_have_address) {
  const auto get = driver.clGetMemObjectInfo;
  const auto type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  const auto flags = query<cl_mem_flags>(get, memory, CL_MEM_FLAGS);
  const auto base = memory_objects().find(query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT));
  const uint64_t address = may_have_address ? query<cl_ulong>(get, memory, kDeviceAddress) : 0;
  MemoryState state{
      .handle = memory,
      .address = address,
      .context = query<cl_context>(get, memory, CL_MEM_CONTEXT),
      .size = query<size_t>(get, memory, CL_MEM_SIZE),
      .is_pipe = type == CL_MEM_OBJECT_PIPE,
      .host_can_read = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0 &&
                       (!base || base->host_can_read),
      .storage = base ? base->storage
                      : std::make_shared<Storage>(shared_with_graphics || address != 0 ||
                                                  (flags & CL_MEM_USE_HOST_PTR))};
  if (type != CL_MEM_OBJECT_BUFFER && !state.is_pipe) {
    state.image = shape_of(memory, type);
    state.size = volume(state.image->extent) * state.image->pixel_bytes;
  } else if (base) {
    state.parent = base->handle;
    state.offset = query<size_t>(get, memory, CL_MEM_OFFSET);
    if (base->address != 0) state.address = base->address + state.offset;
  } else if ((flags & CL_MEM_USE_HOST_PTR) && is_any_addressed() &&
             query<cl_bool>(get, memory, CL_MEM_USES_SVM_POINTER)) {
    state.svm_address = query<uintptr_t>(get, memory, CL_MEM_HOST_PTR);
  }
  return state;
}

// NVIDIA's driver can give the handle to a new object before it calls back for the old one.
void CL_CALLBACK memory_destroyed(cl_mem memory, void* raw) {
  const std::unique_ptr<std::weak_ptr<const MemoryState>> state(
      static_cast<std::weak_ptr<const MemoryState>*>(raw));
  const auto destroyed = state->lock();
  if (!destroyed) return;
  memory_objects().remove(memory, *destroyed);
  if (Recorder* running = destroyed->parent ? nullptr : running_recorder())
    running->memory().known_hashes().forget(destroyed->storage.get());
}

// Its deleter runs when the application releases the object for the last time.
using LastRelease = std::shared_ptr<_cl_mem>;
Registry<cl_mem, _cl_mem>& last_releases() { return never_destroyed<Registry<cl_mem, _cl_mem>>(); }

// Intel's runtime answers for such a sub-buffer as if its parent were a buffer of the runtime's
// own.
void note_origin(MemoryState& state, cl_mem parent, cl_mem_flags /*flags*/,
                 cl_buffer_create_type type, const void* region, cl_int* /*status*/) {
  const auto whole = memory_objects().find(parent);
  if (whole && whole->svm_address != 0 && type == CL_BUFFER_CREATE_TYPE_REGION)
    state.svm_address = whole->svm_address + static_cast<const cl_buffer_region*>(region)->origin;
}

void note_origin(MemoryState& /*state*/, cl_context /*context*/, auto... /*rest*/) {}

void track_memory(MemoryState described) {
  cl_mem memory = described.handle;
  const auto state = std::make_shared<const MemoryState>(std::move(described));
  auto link = std::make_unique<std::weak_ptr<const MemoryState>>(state);
  // Wine has no such callbacks.
  const bool calls_back =
      driver.clSetMemObjectDestructorCallback(memory, memory_destroyed, link.get()) == CL_SUCCESS;
  if (calls_back) std::ignore = link.release();
  memory_objects().add(memory, state);
  const uint64_t address = state->parent ? 0 : state->address;
  if (address != 0) {
    // A snapshot may be taken of it at any launch, whatever other threads release.
    MemoryState held = *state;
    held.when_unused = [memory] { driver.clReleaseMemObject(memory); };
    driver.clRetainMemObject(memory);
    remember_addressed(std::move(held));
  }
  if (calls_back && address == 0) return;
  last_releases().add(memory, LastRelease(memory, [=](cl_mem released) {
                        if (!calls_back) memory_objects().remove(released, *state);
                        if (address != 0) forget_addressed(address);
                      }));
}

template <auto Entry, bool Graphics, class... Arguments>
cl_mem CL_API_CALL create_memory(Arguments... arguments) {
  constexpr bool kHasProperties =
      std::is_same_v<decltype(Entry), decltype(&cl_icd_dispatch::clCreateBufferWithProperties)>;
  cl_mem memory = create_with_retry<Entry>(arguments...);
  if (memory)
    quietly([&] {
      MemoryState state = describe_memory(memory, Graphics, kHasProperties);
      note_origin(state, arguments...);
      track_memory(std::move(state));
    });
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
  count_references<&Table::clRetainMemObject, &Table::clReleaseMemObject, last_releases>(table);
}

void hook_samplers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateSampler, kSamplerCreated>(table);
  observe<&Table::clCreateSamplerWithProperties, kSamplerCreated>(table);
  count_references<&Table::clRetainSampler, &Table::clReleaseSampler, samplers>(table);
}

}  // namespace clshadow
