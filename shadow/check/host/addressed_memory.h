#pragma once

#include <map>

#include "shadow/check/host/tracer.h"

namespace clshadow::host {

// The objects that stored pointers can lead to. The layer cannot look into memory, so a launch's
// entry names only its arguments.
class AddressedMemory {
 public:
  void add(const StorageAddress& entry);
  void forget(const StorageLost& entry);

  // Adds what the launch's pointers lead to to its uses. False if they may lead to more.
  bool add_reached(Command& launch) const;
  // For a launch that the shadow did not agree on: whether it follows a pointer into freed memory.
  std::optional<HostFault> use_of_freed(const Command& launch, Tracer& tracer,
                                        Allowance& allowance) const;
  // By storage.
  [[nodiscard]] const std::map<uint64_t, uint64_t>& addresses() const { return addresses_; }

 private:
  struct Freed {
    SharedMemoryObject object;
    SharedCall call;
  };

  std::map<uint64_t, uint64_t> addresses_;
  // By address.
  std::map<uint64_t, SharedMemoryObject> objects_;
  // Some of those whose addresses have not been given out again.
  std::map<uint64_t, Freed> freed_;
};

}  // namespace clshadow::host
