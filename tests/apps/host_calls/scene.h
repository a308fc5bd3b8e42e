#pragma once

#include <array>
#include <map>
#include <numeric>
#include <string_view>
#include <tuple>

#include "tests/apps/program.h"

// What the scenarios share. Each has a faulty and a mended form, unless it is only healthy, and
// marks the calls that a finding must name with FAULT and the cause.

inline constexpr size_t kItems = 1024;
inline constexpr size_t kBytes = kItems * sizeof(int);

inline void ok(cl_int status) { require(status, "a call"); }

struct Scene : Program {
  explicit Scene(bool is_mended);

  [[nodiscard]] static std::vector<int> ramp(size_t count = kItems);
  [[nodiscard]] cl_mem filled(cl_mem_flags flags = 0, size_t count = kItems) const;
  [[nodiscard]] cl_mem empty(cl_mem_flags flags = 0, size_t size = kBytes) const;
  // 32 by 32 pixels of one int.
  [[nodiscard]] cl_mem image(void* pixels) const;
  [[nodiscard]] static cl_mem part_of(cl_mem whole, size_t offset, size_t size);
  cl_event run(cl_kernel kernel, cl_command_queue on = nullptr, cl_event after = nullptr,
               size_t items = kItems, size_t first = 0) const;
  cl_event fill(cl_mem memory, size_t offset, size_t size, cl_command_queue on = nullptr,
                cl_event after = nullptr) const;
  cl_event upload(cl_mem memory, const void* host, cl_bool blocks, size_t size = kBytes) const;
  void copy(cl_mem from, cl_mem to, cl_command_queue on = nullptr) const;
  int* map(cl_mem memory, cl_map_flags flags, size_t offset = 0, size_t size = kBytes) const;
  void unmap(cl_mem memory, void* mapped) const;
  void finish() const;

  bool mended;
  cl_command_queue other = new_queue();
};

using Scenarios = std::map<std::string_view, void (*)(const Scene&)>;

#define SCENARIO(name) \
  { #name, name }

Scenarios order_scenarios();
Scenarios host_memory_scenarios();
Scenarios device_memory_scenarios();
Scenarios call_scenarios();
Scenarios command_buffer_scenarios();
