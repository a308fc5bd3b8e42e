#include "shadow/check/launch_keys.h"

#include <algorithm>

#include "shadow/capture/codec.h"
#include "shadow/compare/view.h"
#include "shadow/model/text.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

constexpr uint64_t kLargestRemembered = uint64_t{4} << 20;

// Adds the memory itself if it is small, or else what stands for it.
void add_memory(Writer& facts, const Blob& memory) {
  constexpr size_t kLargestWhole = 1024;
  const PageHashes hashes = memory.hashes();
  facts(memory.size(), hashes.empty());
  if (memory.size() <= kLargestWhole) return facts(memory.view());
  if (!hashes.empty())
    return facts(
        short_digest_of({reinterpret_cast<const char*>(hashes.data()), hashes.size_bytes()}));
  facts(in_pieces(memory.size(), 1, [&](size_t from, size_t to) {
    return short_digest_of(memory.view().substr(from, to - from));
  }));
}

// Most launches change the start of some buffer, which saves reading their inputs through.
bool is_unchanged(const Memory& before, const Memory& after) {
  const auto start = [](const Blob& memory) { return memory.view().substr(0, 4096); };
  return std::ranges::equal(before, after, {}, start, start) &&
         std::ranges::equal(before, after, same_bytes);
}

}  // namespace

std::string kernel_key(const Launch& launch) {
  return cat(launch.program->digest, launch.kernel, '/', launch.primary->name);
}

std::string shape_key(const Launch& launch) {
  return encode(std::array{launch.range.global, launch.range.local});
}

std::string audit_key(const Launch& launch) {
  std::string facts;
  Writer{facts}(launch.range, launch.arguments);
  for (const Allocation& allocation : launch.allocations) Writer{facts}(allocation.image);
  return digest_of(facts);
}

// A large launch is worth remembering if it changed nothing, which
// shows that it repeats an earlier one, as in a benchmark's loop.
ResultKey result_key(const Capture& capture) {
  const Launch& launch = capture.launch;
  if (!capture.outcome.completed() || launch.has_variables()) return {};
  const bool is_large = launch.bytes() > kLargestRemembered;
  const Memory& after = capture.outcome.after;
  if (is_large && !is_unchanged(memory_before(launch), after)) return {};
  // Kept for its room.
  thread_local std::string bytes;
  bytes.clear();
  Writer facts(bytes);
  facts(launch.program->digest, launch.kernel, launch.primary->name, launch.range,
        launch.arguments);
  for (size_t i = 0; i < launch.allocations.size(); ++i) {
    facts(launch.allocations[i].image, launch.allocations[i].address);
    add_memory(facts, after[i]);
    if (!is_large) add_memory(facts, launch.allocations[i].before);
  }
  return short_digest_of(bytes);
}

}  // namespace clshadow
