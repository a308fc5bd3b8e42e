#pragma once

#include "layer/host/fingerprint.h"
#include "layer/host/journal.h"
#include "layer/host/order.h"

namespace clshadow::host {

// The host memory behind a CL_MEM_USE_HOST_PTR object.
struct HostPointer {
  SharedMemoryObject object;
  // In addresses. Its positions are the storage's bytes.
  Area area;
  std::shared_ptr<Frontier> uses;
  // Calls that use it and are not yet placed, and maps for writing that are open.
  size_t holds = 0;
  bool is_released = false;

  // The rest is for `HostPointers`.
  bool is_idle = true;
  // Another object has the same memory, so a change need not be the host's.
  bool is_shared = false;
  // Only launches have used it, so a change can be laid to them or to the host.
  bool has_only_launches = true;
  // The host has waited for every use but the unmapping.
  bool is_only_unmapped = false;
  uint64_t looks = 0;
  std::optional<Fingerprint> print;
  SharedCall last_use;
  SharedCall freed;
};

// Finds a host that changes such memory without a map, or frees it too soon. The memory is hashed
// whenever the host has seen all its commands end, and compared when the next one comes.
class HostPointers {
 public:
  using Pointer = std::shared_ptr<HostPointer>;
  enum class Access : uint8_t { launch, read, other };

  HostPointers(Journal& journal, const Order& order) : journal_(journal), order_(order) {}

  // False once there is no room for another.
  bool add(const Pointer& pointer);
  // Takes a hold, which the caller gives back. Returns what the host has changed that the command
  // might read.
  std::optional<HostChange> before_use(HostPointer& pointer, Access access, const SharedCall& call);
  void after_learning();
  // Whether any of these addresses is behind an object that may yet be used.
  [[nodiscard]] bool owns_any_of(const ByteRange& addresses) const;
  void host_frees(const ByteRange& addresses, const SharedCall& call);
  // Looks for no more changes.
  void stop();

 private:
  void take_print(HostPointer& pointer);
  void report_freed(const HostPointer& pointer, bool is_pending);

  Journal& journal_;
  const Order& order_;
  std::vector<Pointer> pointers_;
  bool is_stopped_ = false;
};

}  // namespace clshadow::host
