#include "layer/snapshot/regions.h"

#include <algorithm>
#include <span>

namespace clshadow {
namespace {

// An argument's bytes, counted from the start of the outermost allocation.
struct BoundView {
  size_t argument;
  std::shared_ptr<const MemoryState> memory;
  uint64_t start;
  uint64_t end;
};

template <class Object>
Object handle_in(const SetArgument& argument) {
  return argument.bytes.size() == sizeof(void*) ? load<Object>(argument.bytes.data()) : nullptr;
}

void resolve(const SetArgument& set, BoundArguments& bound, std::vector<BoundView>& views) {
  const size_t index = bound.arguments.size();
  Argument& argument = bound.arguments.emplace_back();
  switch (set.kind) {
    case SetArgument::Kind::unset: bound.obstacle = Skip::unknown_memory; return;
    case SetArgument::Kind::usm: bound.obstacle = Skip::usm; return;
    case SetArgument::Kind::null_pointer:
      argument = {.kind = Argument::Kind::local, .size = set.size};
      return;
    case SetArgument::Kind::svm:
      // The kernel can reach the whole allocation from any pointer into it.
      if (auto svm = find_svm(set.pointer)) {
        if (svm->has_host_atomics) bound.obstacle = Skip::svm_atomics;
        argument.offset = static_cast<uint64_t>(set.pointer - svm->svm);
        views.push_back({index, svm, 0, svm->size});
      } else {
        bound.obstacle = Skip::svm_pointers;
      }
      return;
    case SetArgument::Kind::bytes: break;
  }
  if (auto memory = memory_objects().find(handle_in<cl_mem>(set))) {
    if (memory->is_pipe)
      bound.obstacle = Skip::pipe;
    else
      views.push_back({index, memory, memory->offset, memory->offset + memory->size});
  } else if (const auto sampler = samplers().find(handle_in<cl_sampler>(set))) {
    argument = {.kind = Argument::Kind::sampler, .sampler = *sampler};
  } else {
    argument.value = set.bytes;
  }
}

void add_region(std::span<const BoundView> overlapping, uint64_t end, BoundArguments& bound) {
  const MemoryState& first = *overlapping[0].memory;
  const uint64_t start = overlapping[0].start;
  Region region{
      {first.handle, first.svm, 0, end - start}, first.image, first.host_can_read, first.storage};
  for (const BoundView& view : overlapping) {
    if (view.memory.get() != &first) {
      if (view.memory->image || first.image) bound.obstacle = Skip::aliased_image;
      region.source.memory = first.parent ? first.parent : first.handle;
      region.source.offset = start;
      region.host_can_read = region.host_can_read && view.memory->host_can_read;
    }
    Argument& argument = bound.arguments[view.argument];
    argument.kind = Argument::Kind::memory;
    argument.allocation = static_cast<uint32_t>(bound.regions.size());
    argument.size = view.end - view.start - argument.offset;
    argument.offset += view.start - start;
  }
  bound.regions.push_back(std::move(region));
}

}  // namespace

BoundArguments resolve_arguments(const KernelState& kernel) {
  BoundArguments bound{.obstacle = kernel.unrecordable};
  std::vector<BoundView> views;
  for (const SetArgument& argument : kernel.arguments) resolve(argument, bound, views);

  for (auto rest = views.begin(); rest != views.end();) {
    const Storage* storage = rest->memory->storage.get();
    const auto others = std::stable_partition(rest, views.end(), [&](const BoundView& view) {
      return view.memory->storage.get() == storage;
    });
    std::ranges::stable_sort(rest, others, {}, &BoundView::start);
    while (rest != others) {
      const auto first = rest;
      uint64_t end = rest->end;
      for (; rest != others && rest->start < end; ++rest) end = std::max(end, rest->end);
      add_region({first, rest}, end, bound);
    }
  }
  return bound;
}

}  // namespace clshadow
