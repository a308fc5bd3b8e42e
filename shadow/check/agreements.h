#pragma once

#include <vector>

#include "shadow/check/launch_keys.h"

namespace clshadow {

// Recent launches whose memory agreed: the same again needs no replay. A later one may push any
// out.
class Agreements {
 public:
  void add(const ResultKey& key) {
    if (key) slots_[place_of(*key)] = *key;
  }
  [[nodiscard]] bool has(const ResultKey& key) const {
    return key && slots_[place_of(*key)] == *key;
  }
  void clear() { slots_.assign(kSlots, {}); }

 private:
  static constexpr size_t kSlots = 16384;
  static size_t place_of(const Digest& key) { return key[0] % kSlots; }

  std::vector<Digest> slots_ = std::vector<Digest>(kSlots);
};

}  // namespace clshadow
