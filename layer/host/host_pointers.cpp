#include "layer/host/host_pointers.h"

#include "shadow/model/text.h"

namespace clshadow::host {

bool HostPointers::add(const Pointer& pointer) {
  constexpr size_t kMostPointers = 1024;
  std::erase_if(pointers_, [](const Pointer& old) { return old->is_released && old->is_idle; });
  for (const Pointer& other : pointers_) {
    if (other->freed || !other->area.bounds().overlaps(pointer->area.bounds())) continue;
    other->is_shared = pointer->is_shared = true;
    other->print.reset();
  }
  if (!is_stopped_) pointers_.push_back(pointer);
  take_print(*pointer);
  return pointers_.size() < kMostPointers;
}

void HostPointers::take_print(HostPointer& pointer) {
  if (pointer.is_shared || pointer.freed || is_stopped_) return;
  pointer.print = Fingerprint::of(pointer.area, pointer.looks++);
  if (pointer.print && !pointer.print->is_whole()) journal_.tell_once(HostGap::large_host_memory);
}

std::optional<HostChange> HostPointers::before_use(HostPointer& pointer, Access access,
                                                   const SharedCall& call) {
  ++pointer.holds;
  pointer.last_use = call;
  const bool was_idle = std::exchange(pointer.is_idle, false);
  pointer.is_only_unmapped = call->function == "clEnqueueUnmapMemObject" &&
                             (pointer.is_only_unmapped || order_.is_over(*pointer.uses));
  if (pointer.freed) report_freed(pointer, false);
  ByteSet changed;
  if (was_idle && pointer.print && access != Access::other) changed = pointer.print->changes();
  pointer.has_only_launches &= access == Access::launch;
  if (!pointer.has_only_launches || !changed.empty()) pointer.print.reset();
  if (changed.empty()) return std::nullopt;
  return HostChange{pointer.object, std::move(changed)};
}

void HostPointers::after_learning() {
  for (const Pointer& pointer : pointers_) {
    if (pointer->is_idle || (pointer->holds > 0 && !pointer->is_released) ||
        !order_.is_over(*pointer->uses))
      continue;
    pointer->is_idle = true;
    const std::optional<Fingerprint> earlier = std::exchange(pointer->print, std::nullopt);
    if (!pointer->is_released) take_print(*pointer);
    if (!earlier || !pointer->print) continue;
    if (ByteSet changed = earlier->changes_in(*pointer->print); !changed.empty())
      journal_.tell(HostChange{pointer->object, std::move(changed), true});
  }
}

bool HostPointers::owns_any_of(const ByteRange& addresses) const {
  return std::ranges::any_of(pointers_, [&](const Pointer& pointer) {
    return !(pointer->is_released && pointer->is_idle) && !pointer->freed &&
           pointer->area.bounds().overlaps(addresses);
  });
}

void HostPointers::host_frees(const ByteRange& addresses, const SharedCall& call) {
  for (const Pointer& pointer : pointers_) {
    if (pointer->freed || !pointer->area.bounds().overlaps(addresses)) continue;
    pointer->freed = call;
    pointer->print.reset();
    // Programs often end by freeing the memory just before they release its object.
    if (pointer->last_use && !order_.is_over(*pointer->uses)) report_freed(*pointer, true);
  }
}

void HostPointers::report_freed(const HostPointer& pointer, bool is_pending) {
  // No result depends on a last unmapping, and a command after it is reported in its turn.
  if (pointer.is_only_unmapped) return;
  const Call& use = *pointer.last_use;
  HostFault fault{
      Cause::host_race,
      cat("the host freed the ", counted(pointer.area.size(), "byte"), " behind ",
          pointer.object->name(), ", which has CL_MEM_USE_HOST_PTR, before ",
          is_pending ? cat("it had waited for ", use.function) : cat(use.function, " used them")),
      "Keep the memory until the object's commands have ended and it has been released, or make "
      "the object with CL_MEM_COPY_HOST_PTR.",
      {*pointer.object->created, *pointer.freed, use}};
  if (is_pending) std::swap(fault.calls[1], fault.calls[2]);
  journal_.report(std::move(fault), is_pending ? pointer.freed : pointer.last_use);
}

void HostPointers::stop() {
  is_stopped_ = true;
  for (const Pointer& pointer : std::exchange(pointers_, {})) pointer->print.reset();
}

}  // namespace clshadow::host
