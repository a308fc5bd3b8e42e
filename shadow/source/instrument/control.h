#pragma once

#include <cstdint>
#include <string>

#include "shadow/source/instrument/slices.h"

// The layout of the control block, as kernels/prelude/control.cl sees it.
namespace clshadow {

// The bits of ControlHeader::flush_denormals. That of a type is its size.
inline constexpr uint32_t kFlushKeepsSign = 1;

struct ControlHeader {
  Triple first_group{};
  Triple groups{};
  uint32_t order_seed = 0;
  uint32_t noise_seed = 0;
  uint32_t noise_scale = 1;
  int32_t noise_bias = 0;
  uint32_t flush_denormals = 0;
  uint32_t liberties = 0;
  float texel_error = 0;
  float filter_error = 0;
};

// Makes the header and the range run one box of the launch.
void restrict_to(const Box& box, ControlHeader& header, Range& range);

// control.cl and work_items.cl, ready to put before a kernel.
std::string control_prelude();

}  // namespace clshadow
