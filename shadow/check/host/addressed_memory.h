#pragma once

#include <map>

#include "shadow/check/host/command.h"

namespace clshadow::host {

// The objects that stored pointers can lead to. The layer cannot look into memory, so a launch's
// entry names only its arguments.
class AddressedMemory {
 public:
  void add(const StorageAddress& entry);
  void forget(uint64_t storage);

  // Adds what the launch's pointers lead to to its uses. False if they may lead to more.
  bool add_reached(Command& launch) const;
  // By storage.
  [[nodiscard]] const std::map<uint64_t, uint64_t>& addresses() const { return addresses_; }

 private:
  std::map<uint64_t, uint64_t> addresses_;
  // By address.
  std::map<uint64_t, SharedMemoryObject> objects_;
};

}  // namespace clshadow::host
