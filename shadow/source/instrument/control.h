#pragma once

#include <cstdint>
#include <string>

#include "shadow/model/launch.h"

// The layout of the control block, as kernels/prelude/control.cl and audit.cl see it.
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
  uint32_t fill_pattern = 0;
  int32_t fill_site = -1;
  uint32_t capacity = 0;
  uint32_t count = 0;
  uint32_t open_write = 0;
};

// One word for each site follows the header. The last of them hold the arguments' sizes.
inline constexpr uint32_t kMostSites = 1 << 18;
inline constexpr uint32_t kMostArguments = 1024;

struct TraceRecord {
  uint64_t address;
  uint32_t site;
  uint32_t group;
  uint32_t item;
  uint32_t size;
  uint32_t before;
  uint32_t after;
};

// control.cl and work_items.cl, ready to put before a kernel.
std::string control_prelude();

}  // namespace clshadow
