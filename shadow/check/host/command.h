#pragma once

#include "shadow/check/checked_launch.h"
#include "shadow/engine/audit.h"

namespace clshadow::host {

// Bytes of a storage that a command reads, writes or updates atomically.
struct Access {
  Step::Action action = Step::Action::read;
  ByteSet bytes;
  // Where a kernel touches the first of them.
  std::optional<Place> place;
};

// A command of the journal, with what is known of its kernel if it is a launch.
struct Command : HostCommand {
  CheckedLaunch checked;
  // For as long as its memory is kept.
  std::optional<Launch> data;
  std::vector<Touch> touches;
  // Why `touches` may not be all. Nothing once the whole launch has been traced.
  std::optional<HostGap> untraced = HostGap::launch_not_recorded;
  bool has_been_traced = false;

  // Where a use's area lies in the launch's memory. It needs `data`.
  [[nodiscard]] Argument view_of(const Use& use) const;
  // What some run might do. A "no" is certain.
  [[nodiscard]] PointerUse possible(const Use& use) const;
  // What it is known to do. For a launch, that is only what is in `touches`.
  [[nodiscard]] std::vector<Access> accesses(const Use& use) const;
  // "launch 3 of `blur` on queue 0", or "clEnqueueReadBuffer on queue 1".
  [[nodiscard]] std::string text() const;
  // "bytes 0-63 of buffer 3 (`out`)".
  [[nodiscard]] std::string text_of(const Use& use, const ByteSet& bytes) const;
  // Adds it to the fault's calls and launches. A place in its kernel becomes the fault's line.
  void add_to(HostFault& fault, const Access& access = {}) const;
};

using SharedCommand = std::shared_ptr<Command>;

// `touches` count from the start of their use's area.
std::vector<Access> accesses_in(const std::vector<Touch>& touches, const Use& use);
// "reads", "writes" or "atomically updates".
const char* verb_for(Step::Action action);

// What each host check needs from outside.
class HostServices {
 public:
  HostServices() = default;
  HostServices(const HostServices&) = delete;
  HostServices& operator=(const HostServices&) = delete;
  virtual ~HostServices() = default;

  virtual void report(HostFault fault) = 0;
  virtual void note_gap(HostGap gap) = 0;
  // Fills in a launch's touches if it can. `other` is the call that they are wanted against.
  virtual void trace(Command& launch, const Call& other) = 0;

  // What the command does with the object, with a gap noted if that is not all known.
  std::vector<Access> accesses(Command& command, const Use& use, const Call& other);
};

}  // namespace clshadow::host
