#include "shadow/check/host/unwritten.h"

namespace clshadow::host {

void Unwritten::add(const SharedMemoryObject& object) {
  states_[object->storage] = {ByteSet({0, object->size}), object};
}

const Unwritten::State* Unwritten::of(uint64_t storage) const {
  const auto found = states_.find(storage);
  return found == states_.end() ? nullptr : &found->second;
}

std::optional<Unwritten::State> Unwritten::source_of(const Use& use) const {
  const State* state = of(use.object->storage);
  if (!state) return std::nullopt;
  return State{{}, state->origin, state->partial_write, state->fault};
}

ByteSet Unwritten::within(const Use& use) const {
  const State* state = of(use.object->storage);
  return state ? state->bytes.within(use.area.bytes()) : ByteSet();
}

void Unwritten::replace(const Use& use, const ByteSet& bytes, const State& source) {
  constexpr size_t kMostRanges = 1 << 16;
  const uint64_t storage = use.object->storage;
  if (bytes.empty() && !states_.contains(storage)) return;
  State& state = states_[storage];
  state.bytes.remove(use.area.bytes());
  if (!bytes.empty()) {
    if (state.bytes.empty()) state = source;
    state.bytes = state.bytes.united_with(bytes);
  }
  if (state.bytes.empty() || state.bytes.ranges.size() > kMostRanges) states_.erase(storage);
}

void Unwritten::follow(const Command& command) {
  if (command.kind == HostCommand::Kind::copy && command.uses.size() == 2 && !command.is_doubtful) {
    const Use& from = command.uses[0];
    const Use& to = command.uses[1];
    if (const std::optional<State> source = source_of(from))
      return replace(to, to.area.bytes_at(from.area.positions_of(within(from))), *source);
  }
  for (const Use& use : command.uses) {
    if (!command.possible(use).may_write) continue;
    mark_written(use);
    const auto rest = states_.find(use.object->storage);
    if (rest != states_.end() && command.kind != HostCommand::Kind::unmap)
      rest->second.partial_write = command.call;
  }
}

}  // namespace clshadow::host
