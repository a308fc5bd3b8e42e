#include "layer/record/call_stacks.h"

#include <algorithm>
#include <span>

#include "shadow/model/byte_set.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr size_t kMostFrames = 24;
constexpr size_t kMostKnownStacks = 8192;

Call described(const char* function, int32_t status, std::span<const uintptr_t> addresses) {
  const auto own = place_in_module(reinterpret_cast<uintptr_t>(&place_in_module));
  Call call{function, status};
  for (const uintptr_t address : addresses) {
    const Frame frame = place_in_module(address).value_or(Frame{.offset = address});
    const std::string name = file_name(frame.module);
    const bool is_plumbing = frame.module == own->module || name.starts_with("libOpenCL") ||
                             name.starts_with("libclshadow");
    if (!is_plumbing || !call.stack.empty()) call.stack.push_back(frame);
  }
  return call;
}

// Another call's trail may lead through a sanitizer's red zones.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] bool lies_on_stack(
    std::span<const std::pair<uintptr_t, uintptr_t>> words, uintptr_t frame) {
  const ByteRange stack = stack_of_this_thread();
  if (frame < stack.start || words.empty()) return false;
  for (const auto& [place, word] : words)  // NOLINT(readability-use-anyofallof)
    if (place < frame || place >= stack.end ||
        *reinterpret_cast<const uintptr_t*>(place) != word)  // NOLINT(performance-no-int-to-ptr)
      return false;
  return true;
}

}  // namespace

SharedCall CallStacks::follow_trails(uintptr_t frame, const char* function, int32_t status) {
  const std::lock_guard lock(mutex_);
  for (auto [next, end] = trails_.equal_range(frame); next != end; ++next)
    if (const Trail& trail = next->second; trail.function == function &&
                                           trail.call->status == status &&
                                           lies_on_stack(trail.places_and_addresses, frame))
      return trail.call;
  return nullptr;
}

void CallStacks::leave_trail(uintptr_t frame, Trail trail) {
  constexpr size_t kMostAtOneDepth = 64;
  if (!lies_on_stack(trail.places_and_addresses, frame)) return;
  const std::lock_guard lock(mutex_);
  if (trails_.size() >= kMostKnownStacks) trails_.clear();
  if (trails_.count(frame) >= kMostAtOneDepth) trails_.erase(trails_.lower_bound(frame));
  trails_.emplace(frame, std::move(trail));
}

[[gnu::noinline]] SharedCall CallStacks::here(const char* function, int32_t status) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (SharedCall call = follow_trails(frame, function, status)) return call;
  std::vector<uintptr_t> addresses;
  Trail trail{.function = function};
  walk_stack([&](uintptr_t address, uintptr_t end) {
    if (address == 0) return true;
    // A return address can belong to the next line.
    addresses.push_back(address - 1);
    // This is where x86 keeps it. Elsewhere the trail does not hold, and is dropped.
    if (const uintptr_t place = end - sizeof address; place >= frame)
      trail.places_and_addresses.emplace_back(place, address);
    return addresses.size() < kMostFrames;
  });
  SharedCall call = trail.call = call_at(std::move(addresses), function, status);
  leave_trail(frame, std::move(trail));
  return call;
}

SharedCall CallStacks::call_at(std::vector<uintptr_t> addresses, const char* function,
                               int32_t status) {
  std::vector<uintptr_t> key = std::move(addresses);
  const size_t frames = key.size();
  key.insert(key.end(), {reinterpret_cast<uintptr_t>(function), static_cast<uintptr_t>(status)});
  std::unique_lock lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  lock.unlock();
  auto call = std::make_shared<const Call>(described(function, status, {key.data(), frames}));
  lock.lock();
  if (known_.size() >= kMostKnownStacks) known_.clear();
  return known_.try_emplace(std::move(key), std::move(call)).first->second;
}

std::optional<uintptr_t> end_of_stack_frame(uintptr_t address) {
  constexpr uintptr_t kLargestStack = uintptr_t{1} << 30;
  constexpr int kMostSteps = 64;
  if (address - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > kLargestStack)
    return std::nullopt;
  uintptr_t end = 0;
  int steps = 0;
  walk_stack([&](uintptr_t /*returns_to*/, uintptr_t frame_end) {
    end = frame_end;
    return end <= address && ++steps < kMostSteps;
  });
  return end > address ? std::optional(end) : std::nullopt;
}

}  // namespace clshadow
