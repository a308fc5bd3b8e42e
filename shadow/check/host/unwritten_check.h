#pragma once

#include "shadow/check/host/poison_runs.h"
#include "shadow/check/host/unwritten.h"

namespace clshadow::host {

// Finds results that were computed from memory that nothing wrote. Programs often compute with
// padding and never look at what comes of it, so the fault is held until the host fetches such a
// result.
class UnwrittenCheck {
 public:
  explicit UnwrittenCheck(const PoisonRuns::Tools& tools) : tools_(tools) {}

  void add(const SharedMemoryObject& object) { unwritten_.add(object); }
  void forget(uint64_t storage);
  // `after` is the primary's output of a launch, and may be empty.
  void check(const Command& command, const Memory& after);

 private:
  // The arguments through which a launch meets one kind of bytes.
  struct Exposure {
    std::vector<ExposedArgument> arguments;
    // The state of the first that it may read.
    std::optional<Unwritten::State> read;
  };

  static Exposure exposure_of(const Command& launch, const Unwritten& kind);
  void add_fixed_bits(const Command& launch, ExposedArgument& tainted) const;
  void keep_fixed_bits(const Use& use, const PoisonRuns& runs);
  void check_transfer(const Command& command);
  void check_launch(const Command& launch, const Memory& after);
  // False if the runs do not show what the launch leaves.
  bool experiment(const Command& launch, const Memory& after, const Exposure& unwritten,
                  const Exposure& tainted);
  [[nodiscard]] HostFault fault_of(const Command& launch, const Culprit& culprit) const;

  const PoisonRuns::Tools& tools_;
  Unwritten unwritten_;
  // Bytes that were computed from unwritten ones.
  Unwritten tainted_;
  // Those of them in which a bit has been given a value all the same.
  ByBit<Unwritten> fixed_;
};

}  // namespace clshadow::host
