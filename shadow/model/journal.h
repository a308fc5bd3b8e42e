#pragma once

#include <algorithm>
#include <optional>
#include <variant>

#include "shadow/model/byte_set.h"
#include "shadow/model/finding.h"
#include "shadow/model/host_gap.h"
#include "shadow/model/skip.h"

// What the layer tells the checker about the host's calls, in an order that they could have run in.
namespace clshadow {

// A command's place in a chain of commands, each of which is ordered after the one before.
struct Tick {
  uint32_t chain = 0;
  uint64_t count = 0;
};

// For each chain, how many of its commands are known to be over.
struct VectorClock {
  std::vector<uint64_t> counts;

  [[nodiscard]] bool covers(const Tick& tick) const {
    return tick.count == 0 || (tick.chain < counts.size() && counts[tick.chain] >= tick.count);
  }
  [[nodiscard]] bool covers(const VectorClock& other) const {
    for (uint32_t chain = 0; chain < other.counts.size(); ++chain)
      if (!covers(Tick{chain, other.counts[chain]})) return false;
    return true;
  }
  void add(const Tick& tick) {
    if (counts.size() <= tick.chain) counts.resize(tick.chain + 1);
    counts[tick.chain] = std::max(counts[tick.chain], tick.count);
  }
  void add(const VectorClock& other) {
    if (counts.size() < other.counts.size()) counts.resize(other.counts.size());
    for (size_t i = 0; i < other.counts.size(); ++i)
      counts[i] = std::max(counts[i], other.counts[i]);
  }
};

// A buffer, sub-buffer or image. Objects that share bytes have the same storage.
struct MemoryObject {
  // Counts the memory objects of one process from 0.
  uint64_t number = 0;
  // The number of the object that owns the bytes, and where this one lies in them.
  uint64_t storage = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  // An image's bytes are counted as if its pixels had no gaps.
  std::optional<ImageShape> image;
  bool kernels_may_read = true;
  bool kernels_may_write = true;
  SharedCall created;
  // The call that gave it its access flags, which may be its parent's.
  SharedCall flagged;
  // Set for an allocation that the application knows by a pointer.
  uint64_t address = 0;
  // The host can then write it with no command.
  bool is_host_writable = false;

  // "buffer 3".
  [[nodiscard]] std::string name() const;
  // "bytes 0-63 of buffer 3". `bytes` count from the start of the storage, and the text from the
  // start of the object.
  [[nodiscard]] std::string part_text(const ByteSet& bytes) const;
};

using SharedMemoryObject = std::shared_ptr<const MemoryObject>;

// What a command does with one object.
struct Use {
  // What a kernel does with an argument is for the checker to find out. A native kernel's
  // use stays unknown.
  enum class Kind : uint8_t { read, write, argument, unknown, migrate, discard };

  Kind kind = Kind::read;
  SharedMemoryObject object;
  // Counted from the start of the storage.
  Area area;
  // Memory that only a stored pointer leads to is numbered on from the arguments, by its place
  // among the launch's allocations.
  uint32_t argument = 0;
  // The kernel may also get to it through a stored pointer. The checker sets this.
  bool is_reachable = false;
};

struct LaunchNote {
  uint64_t number = 0;
  std::string kernel;
  Range range;
  // Its memory follows under this ticket, unless the layer has counted it as skipped.
  uint64_t ticket = 0;
  std::optional<Skip> skip;
};

// The limits that the application has asked a device for, and so may be adapting to.
struct LimitsAsked {
  bool group_size = false;
  bool local_memory = false;
  bool constant_memory = false;
};

struct HostCommand {
  // A copy reads its first use and writes its second.
  enum class Kind : uint8_t { transfer, copy, map, unmap, launch };

  Kind kind = Kind::transfer;
  SharedCall call;
  // Counts the queues of one process from 0.
  uint64_t queue = 0;
  bool in_order = true;
  Tick tick;
  // The commands that the application has ordered before this one.
  VectorClock after;
  // It was cancelled, or its order is not known.
  bool is_doubtful = false;
  // Several queues, or one that is out of order, were in use.
  bool may_meet_others = false;
  std::vector<Use> uses;
  // Pairs a map with its unmap.
  uint64_t mapping = 0;
  // A map that does not give the host the old contents.
  bool invalidates = false;
  std::optional<LaunchNote> launch;
  LimitsAsked asked;
  // For a command of a command buffer, whose `call` recorded it: the call that has enqueued that.
  std::optional<SharedCall> submitted;
};

// A fault that needs no more checking. Its calls' stacks are yet to be looked up.
struct HostFault {
  Cause cause = Cause::unknown;
  std::string headline;
  std::string fix;
  std::vector<Call> calls;
  // The launches that it involves. The finding is filed under the last.
  std::vector<LaunchNote> launches;
  // Tells apart faults that have the same cause and calls.
  std::string detail;
  std::vector<std::string> evidence;
  std::vector<uint32_t> lines;
  std::vector<SourceLine> excerpt;
  std::vector<Location> locations;
  // Set for an object that a kernel was given, but no launch of it took place.
  std::string kernel;
  // How often it happened.
  uint64_t times = 1;
  // It is told ahead of its launch, which the driver may yet refuse or die of.
  bool is_forecast = false;
};

// The memory behind a CL_MEM_USE_HOST_PTR object has changed without a map.
struct HostChange {
  SharedMemoryObject object;
  // Counted from the start of the storage. The change is somewhere in each range.
  ByteSet bytes;
  // It happened while launches were pending, and not ahead of the next command that uses the
  // object.
  bool during_launches = false;
};

// Nothing has written the object's storage yet.
struct StorageBorn {
  SharedMemoryObject object;
};

// Kernels can get to the object through pointers to this address.
struct StorageAddress {
  SharedMemoryObject object;
  uint64_t address = 0;
};

// Nothing more is known of what the storage holds: it is gone, or others can write it unseen.
struct StorageLost {
  uint64_t storage = 0;
  // The call that let go of it, if it is gone.
  std::optional<SharedCall> released;
};

// A transfer to or from a module's own data, whose variables only its symbols can tell apart.
struct StaticTransfer {
  SharedCall call;
  Frame start;
  uint64_t size = 0;
};

using JournalEntry = std::variant<HostCommand, HostFault, HostChange, StorageBorn, StorageAddress,
                                  StorageLost, StaticTransfer, HostGap>;

// "clEnqueueWriteBuffer moves 64 bytes at offset 8 of `where`, which has only 32".
HostFault host_overrun(const Call& call, uint64_t size, uint64_t offset, const std::string& where,
                       uint64_t room);

}  // namespace clshadow
