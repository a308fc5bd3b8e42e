#include "layer/host/memory_objects.h"

namespace clshadow::host {
namespace {

constexpr cl_mem_flags kHostMemoryFlags = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_mem_flags kAccessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
// Those above are vendors', and may give the pointer another meaning.
constexpr cl_mem_flags kCoreFlags = 0xffff;

bool takes_host_memory(const MemoryRequest& request) {
  return request.host && (request.flags & kHostMemoryFlags) != 0 && request.flags <= kCoreFlags;
}

Area whole_area(const MemoryObject& object) {
  const Part all{.unit = object.image ? Part::Unit::pixels : Part::Unit::whole,
                 .box = {.region = object.image ? object.image->extent : Triple{}}};
  return area_of(all, object, 0).value();
}

// Whether the object's bytes, counted without gaps, are those of its storage.
bool is_dense(cl_mem handle, const MemoryState& state, bool has_base) {
  if (!state.image) return !state.is_pipe;
  const auto size = [&](cl_image_info name) {
    return query<size_t>(driver.clGetImageInfo, handle, name);
  };
  return size(CL_IMAGE_ELEMENT_SIZE) > 0 &&
         (!has_base || state.size == state.image->extent[0] * state.image->pixel_bytes ||
          size(CL_IMAGE_ROW_PITCH) == state.image->extent[0] * state.image->pixel_bytes);
}

// A sub-buffer starts with its parent's access, and the call that gave it.
void set_access(MemoryObject& memory, cl_mem_flags flags, const SharedCall& call, bool is_whole) {
  const std::pair inherited{memory.kernels_may_read, memory.kernels_may_write};
  if (flags & kAccessFlags) {
    memory.kernels_may_read = (flags & CL_MEM_WRITE_ONLY) == 0;
    memory.kernels_may_write = (flags & CL_MEM_READ_ONLY) == 0;
  }
  if (is_whole || inherited != std::pair{memory.kernels_may_read, memory.kernels_may_write})
    memory.flagged = call;
}

uint64_t offset_in_base(const MemoryState& state, const MemoryState* allocation) {
  return allocation ? state.svm_address - allocation->address : state.offset;
}

// The object takes its place in the storage of its base, or has a storage of its own.
void place(Object& object, MemoryObject memory, const Object* base) {
  memory.number = object.number;
  object.memory = std::make_shared<const MemoryObject>(std::move(memory));
  object.bytes = base ? base->bytes : std::make_shared<Bytes>(Bytes{object.number});
  ++object.bytes->users;
}

}  // namespace

NewMemory::NewMemory(const char* function, const MemoryRequest& request) noexcept
    : request_(request), watch_(watch()), call_(watch_ ? watch_->call(function) : nullptr) {
  const Area area = Area::of(reinterpret_cast<uintptr_t>(request.host), request.buffer_size);
  if (!call_ || !takes_host_memory(request) || !area.ends_by(UINT64_MAX)) return;
  quietly([&] {
    watch_->blocks.check(call_, area.bounds());
    watch_->journal.catch_up();
  });
}

void NewMemory::end(cl_mem handle) noexcept {
  if (call_ && handle && !quietly([&] { add(handle); }))
    watch_->locked([&] { watch_->lose_sight(); });
}

void NewMemory::add(cl_mem handle) {
  const auto state = memory_objects().find(handle);
  const auto get = driver.clGetMemObjectInfo;
  auto* base_handle = query<cl_mem>(get, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto flags = query<cl_mem_flags>(get, handle, CL_MEM_FLAGS);
  const SharedMemory allocation = state ? allocation_under(*state) : nullptr;
  if (allocation) base_handle = handle_of(*allocation);
  const bool is_followed = state && !request_.is_opaque && is_dense(handle, *state, base_handle);
  std::optional<Area> host_area;
  watch_->locked([&] {
    const SharedObject base = watch_->objects.find(base_handle);
    Object& object = *watch_->objects.add(Object::Kind::memory, handle, call_);
    const bool is_base_followed = base && base->bytes;
    if (!is_followed || (base_handle && !is_base_followed)) {
      if (is_base_followed) watch_->journal.tell(StorageLost{base->memory->storage});
      if (flags & CL_MEM_USE_HOST_PTR) watch_->stop_watching_host_memory(HostGap::other_writers);
      return;
    }
    MemoryObject memory = base ? *base->memory : MemoryObject{.storage = object.number};
    memory.offset += offset_in_base(*state, allocation.get());
    memory.address = 0;
    if (allocation) object.allocation = base;
    memory.size = state->size;
    memory.image = state->image;
    memory.created = call_;
    set_access(memory, flags, call_, !base);
    place(object, std::move(memory), base.get());
    if (!base) host_area = add_storage(object, *state, flags);
  });
  // Only the driver knows how large an image's pixels are.
  if (host_area && state->image) watch_->blocks.check(call_, host_area->bounds());
}

std::optional<Area> NewMemory::add_storage(const Object& object, const MemoryState& state,
                                           cl_mem_flags flags) {
  if (state.address != 0) watch_->journal.tell(StorageAddress{object.memory, state.address});
  std::optional<Area> area;
  if (takes_host_memory(request_))
    area =
        host_area_of(request_.host, request_.pitches, whole_area(*object.memory), *object.memory);
  else if (!request_.host && !request_.is_foreign && request_.flags <= kCoreFlags)
    watch_->journal.tell(StorageBorn{object.memory});
  if (area && (flags & CL_MEM_USE_HOST_PTR)) add_host_pointer(object, *area);
  return area;
}

void NewMemory::add_host_pointer(const Object& object, const Area& area) {
  watch_->loans.before_runtime_writes(area.bounds());
  watch_->blocks.watch(area.start);
  // A download that is still pending may be meant to fill it.
  object.bytes->host_pointer = std::make_shared<HostPointer>(HostPointer{
      .object = object.memory,
      .area = area,
      .uses = object.bytes->uses,
      .is_shared = find_addressed(request_.host) || watch_->loans.owns_any_of(area.bounds())});
  if (!watch_->host_pointers.add(object.bytes->host_pointer))
    watch_->stop_watching_host_memory(HostGap::too_concurrent);
}

}  // namespace clshadow::host
