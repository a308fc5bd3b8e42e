#include "layer/snapshot/regions.h"

#include <algorithm>
#include <set>
#include <span>

#include "layer/objects/waiting.h"

namespace clshadow {
namespace {

// An argument's bytes, counted from the start of the outermost allocation.
struct BoundView {
  // Nothing for memory that only a stored pointer may lead to.
  std::optional<size_t> argument;
  std::shared_ptr<const MemoryState> memory;
  uint64_t start;
  uint64_t end;
  bool is_declared = false;
  // The place of the first view of the same storage.
  size_t storage = 0;
};

template <class Object>
Object handle_in(std::string_view bytes) {
  return bytes.size() == sizeof(void*) ? load<Object>(bytes.data()) : nullptr;
}

void resolve_next(const KernelState& kernel, BoundArguments& bound, std::vector<BoundView>& views) {
  const size_t index = bound.arguments.size();
  const SetArgument& set = kernel.arguments[index];
  Argument& argument = bound.arguments.emplace_back();
  switch (set.kind) {
    case SetArgument::Kind::unset: bound.obstacle = Skip::unknown_memory; return;
    case SetArgument::Kind::null_pointer:
      argument = {.kind = Argument::Kind::local, .size = set.size};
      return;
    case SetArgument::Kind::svm:
    case SetArgument::Kind::usm:
      // The kernel can reach the whole allocation from any pointer into it.
      if (const SharedMemory memory = find_addressed(set.word)) {
        argument.offset = set.word - memory->address;
        views.push_back({index, memory, 0, memory->size});
      } else {
        bound.obstacle = set.kind == SetArgument::Kind::usm ? Skip::usm : Skip::svm_pointers;
      }
      return;
    case SetArgument::Kind::bytes: break;
  }
  const std::string_view bytes = kernel.bytes_of(index);
  if (auto memory = memory_objects().find(handle_in<cl_mem>(bytes))) {
    if (memory->is_pipe) {
      bound.obstacle = Skip::pipe;
    } else if (const SharedMemory allocation = allocation_under(*memory)) {
      argument.offset = memory->svm_address - allocation->address;
      views.push_back({index, allocation, 0, allocation->size});
    } else {
      views.push_back({index, memory, memory->offset, memory->offset + memory->size});
    }
  } else if (const auto sampler = samplers().find(handle_in<cl_sampler>(bytes))) {
    argument = {.kind = Argument::Kind::sampler, .sampler = *sampler};
  } else {
    argument.value = bytes;
  }
}

void add_region(std::span<const BoundView> overlapping, uint64_t end, BoundArguments& bound) {
  const MemoryState& first = *overlapping[0].memory;
  const uint64_t start = overlapping[0].start;
  Region region{{first.handle, first.pointer, 0, end - start},
                first.image,
                first.host_can_read,
                first.storage,
                first.address,
                first.address == 0 ? nullptr
                : first.pointer    ? overlapping[0].memory
                                   : find_addressed(first.address)};
  for (const BoundView& view : overlapping) {
    if (view.memory.get() != &first) {
      if (view.memory->image || first.image) bound.obstacle = Skip::aliased_image;
      region.source.memory = first.parent ? first.parent : first.handle;
      region.source.offset = start;
      region.host_can_read = region.host_can_read && view.memory->host_can_read;
    }
    if (view.memory->has_host_atomics) bound.obstacle = Skip::svm_atomics;
    region.is_declared |= view.is_declared;
    if (!view.argument) continue;
    Argument& argument = bound.arguments[*view.argument];
    argument.kind = Argument::Kind::memory;
    argument.allocation = static_cast<uint32_t>(bound.regions.size());
    argument.size = view.end - view.start - argument.offset;
    argument.offset += view.start - start;
  }
  bound.regions.push_back(std::move(region));
}

// What the arguments hold, and what the application has declared.
void add_named_memory(const KernelState& kernel, std::span<const Argument> arguments,
                      std::vector<BoundView>& views) {
  const auto add = [&](uint64_t address, bool is_declared) {
    if (const SharedMemory memory = find_addressed(address))
      views.push_back({std::nullopt, memory, 0, memory->size, is_declared});
  };
  for (const Argument& argument : arguments)
    for (size_t at = 0; at + sizeof(uint64_t) <= argument.value.size(); at += sizeof(uint64_t))
      add(load<uint64_t>(&argument.value[at]), false);
  if (kernel.history->needs_only_arguments) return;
  for (const auto& [name, addresses] : kernel.declared)
    for (const uint64_t address : addresses) add(address, true);
}

// False if it left any out.
bool add_other_memory(const QueueFacts& queue, uint64_t room, std::vector<BoundView>& views) {
  constexpr size_t kMostAllocations = 4096;
  const auto all = all_addressed(queue.context, kMostAllocations);
  if (!all) return false;
  const size_t known = views.size();
  std::set<const MemoryState*> listed;
  for (const BoundView& view : views) listed.insert(view.memory.get());
  // A snapshot behind a user event would hold up a free that the launch itself does not.
  const bool may_block_free = unset_user_events() > 0;
  bool is_whole = true;
  uint64_t bytes = 0;
  for (const SharedMemory& memory : *all) {
    if (listed.contains(memory.get())) continue;
    if (memory->has_host_atomics || (memory->is_unified && may_block_free) ||
        (memory->device && memory->device != queue.device)) {
      is_whole = false;
      continue;
    }
    bytes += memory->size;
    views.push_back({std::nullopt, memory, 0, memory->size});
  }
  if (bytes > room) views.resize(known);
  return is_whole && bytes <= room;
}

// False if a stored pointer could lead to more.
bool add_reachable_memory(const KernelState& kernel, const QueueFacts& queue, uint64_t room,
                          std::span<const Argument> arguments, std::vector<BoundView>& views) {
  add_named_memory(kernel, arguments, views);
  const auto has_address = [](const BoundView& view) { return view.memory->address != 0; };
  if (kernel.history->needs_only_arguments ||
      (!kernel.is_indirect && std::ranges::none_of(views, has_address)))
    return false;
  return add_other_memory(queue, room, views) || (!kernel.is_indirect && !kernel.declared.empty());
}

void sort_by_storage(std::vector<BoundView>& views) {
  for (size_t i = 0; i < views.size(); ++i) views[i].storage = i;
  std::ranges::sort(views, {}, [](const BoundView& view) {
    return std::pair(view.memory->storage.get(), view.storage);
  });
  for (size_t i = 1; i < views.size(); ++i)
    if (views[i].memory->storage == views[i - 1].memory->storage)
      views[i].storage = views[i - 1].storage;
  std::ranges::stable_sort(
      views, {}, [](const BoundView& view) { return std::pair(view.storage, view.start); });
}

}  // namespace

BoundArguments resolve_arguments(const KernelState& kernel, const QueueFacts& queue,
                                 uint64_t room) {
  BoundArguments bound;
  std::vector<BoundView> views;
  while (bound.arguments.size() < kernel.arguments.size()) resolve_next(kernel, bound, views);
  if (is_any_addressed())
    bound.lacks_memory = !add_reachable_memory(kernel, queue, room, bound.arguments, views);

  sort_by_storage(views);
  for (auto rest = views.begin(); rest != views.end();) {
    const auto first = rest;
    uint64_t end = rest->end;
    for (++rest; rest != views.end() && rest->storage == first->storage && rest->start < end;
         ++rest)
      end = std::max(end, rest->end);
    add_region({first, rest}, end, bound);
  }
  return bound;
}

}  // namespace clshadow
