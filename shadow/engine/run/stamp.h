#pragma once

#include <bit>
#include <cstdint>

#include "shadow/engine/kernel.h"

namespace clshadow::engine {

// Who made an access, and when by the clock of that group. The clock ticks at each barrier, copy
// and releasing atomic.
struct Moment {
  uint64_t group = 0;
  uint64_t tick = 0;
  // The local linear id, or StampFormat::whole_group().
  uint32_t item = 0;
  bool operator==(const Moment&) const = default;
};

// One access in 64 bits. From the top: group, tick, item, site, flags. 0 is no access.
using Stamp = uint64_t;

class StampFormat {
 public:
  static constexpr int kFlagBits = 4;
  static constexpr int kMomentShift = kFlagBits + 16;

  StampFormat(uint64_t groups, uint64_t group_size)
      : item_bits_(static_cast<int>(std::bit_width(group_size))),
        group_shift_(64 - kMomentShift - static_cast<int>(std::bit_width(groups))) {
    if (group_shift_ < item_bits_ + 4) throw NotCovered("the launch has too many work-items");
  }

  [[nodiscard]] uint32_t whole_group() const { return (1U << item_bits_) - 1; }
  [[nodiscard]] uint64_t most_ticks() const { return uint64_t{1} << (group_shift_ - item_bits_); }

  // A stamp with no site or flags. Those of one group sort by their ticks.
  [[nodiscard]] Stamp stamp_of(const Moment& at) const {
    return (at.group << group_shift_ | at.tick << item_bits_ | at.item) << kMomentShift;
  }
  [[nodiscard]] Moment moment_of(Stamp stamp) const {
    stamp >>= kMomentShift;
    return {stamp >> group_shift_, stamp >> item_bits_ & (most_ticks() - 1),
            static_cast<uint32_t>(stamp & whole_group())};
  }
  static uint32_t site_of(Stamp stamp) { return stamp >> kFlagBits & UINT16_MAX; }

 private:
  int item_bits_;
  int group_shift_;
};

// The last accesses to each granule of one object. A list is null where no site could fill it.
struct Cells {
  Stamp* writes = nullptr;
  Stamp* reads = nullptr;
  Stamp* atomics = nullptr;
  int granule_shift = 0;
  bool is_local = false;
};

}  // namespace clshadow::engine
