#include "layer/host/host_blocks.h"

#include "layer/host/fingerprint.h"
#include "layer/record/call_stacks.h"
#include "shadow/system/mapping.h"
#include "shadow/system/own_memory.h"

namespace clshadow::host {

HostBlocks::HostBlocks(Journal& journal, void (*on_free)(HeapBlock))
    : journal_(journal),
      helper_(static_cast<HeapHelper*>(global_symbol(kHeapHelperSymbol))),
      first_poisoned_(
          reinterpret_cast<decltype(first_poisoned_)>(global_symbol("__asan_region_is_poisoned"))) {
  // An allocator inside the program itself comes before the helper, which then sees nothing.
  const std::unique_ptr<void, void (*)(void*)> probe(std::malloc(64), std::free);
  if (helper_ && helper_->find(reinterpret_cast<uintptr_t>(probe.get())).size == 0)
    helper_ = nullptr;
  if (helper_) helper_->on_free = on_free;
}

void HostBlocks::check(const SharedCall& call, const ByteRange& addresses) const {
  const auto [start, end] = addresses;
  const auto require_within = [&](const ByteRange& block, const char* name) {
    if (addresses.end > block.end)
      journal_.report(
          host_overrun(*call, addresses.size(), addresses.start - block.start, name, block.size()),
          call);
  };
  if (const HeapBlock block = helper_ ? helper_->find(start) : HeapBlock{}; block.size > 0)
    return require_within({block.start, block.start + block.size}, "a heap block");
  if (const uintptr_t poisoned = first_poisoned_ ? first_poisoned_(start, addresses.size()) : 0)
    return require_within({start, poisoned}, "the rest of a block that AddressSanitizer guards");
  if (const auto frame_end = end_of_stack_frame(start))
    return require_within({start, *frame_end}, "the rest of a stack frame");
  if (auto place = place_in_module(start))
    return journal_.tell_at_once(StaticTransfer{call, std::move(*place), addresses.size()}, call);
  if (!helper_ && !first_poisoned_) journal_.tell_once(HostGap::no_heap_helper);

  uintptr_t readable = start / page_size();
  uintptr_t unreadable = (end - 1) / page_size();
  if (readable == unreadable || is_readable(end - 1) || !is_readable(start)) return;
  while (unreadable - readable > 1) {
    const uintptr_t middle = readable + (unreadable - readable) / 2;
    (is_readable(middle * page_size()) ? readable : unreadable) = middle;
  }
  require_within({start, unreadable * page_size()}, "the rest of a mapping");
}

}  // namespace clshadow::host
