#pragma once

#include <unordered_map>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// Follows bytes whose contents are not defined, through transfers and copies. Where in doubt, a
// byte counts as written.
class Unwritten {
 public:
  struct State {
    // Counted from the start of the storage.
    ByteSet bytes;
    // The object that these bytes began in, which a copy may have taken them from.
    SharedMemoryObject origin;
    // The last transfer that wrote only a part.
    SharedCall partial_write;
    // For bytes that a launch has computed from unwritten ones.
    std::shared_ptr<HostFault> fault;
  };

  void add(const SharedMemoryObject& object);
  void forget(uint64_t storage) { states_.erase(storage); }
  // For any command but a launch.
  void follow(const Command& command);

  // Null if all of the storage has been written.
  [[nodiscard]] const State* of(uint64_t storage) const;
  // The state of its storage, without the bytes.
  [[nodiscard]] std::optional<State> source_of(const Use& use) const;
  [[nodiscard]] ByteSet within(const Use& use) const;
  // Of the use's area, exactly `bytes` are unwritten now. Any new ones came from `source`.
  void replace(const Use& use, const ByteSet& bytes, const State& source);
  void mark_written(const Use& use) { replace(use, {}, {}); }

 private:
  std::unordered_map<uint64_t, State> states_;
};

}  // namespace clshadow::host
