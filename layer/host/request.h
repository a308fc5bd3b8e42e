#pragma once

#include "layer/host/objects.h"
#include "layer/record/launch_choice.h"

namespace clshadow::host {

// Part of a buffer, an image or the host's memory, as a call gives it. Nothing has checked it.
struct Box {
  Triple origin{};
  Triple region{};
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;

  static Box of(size_t offset, size_t size) { return {{offset, 0, 0}, {size, 1, 1}}; }
  // A null pointer gives zeros.
  static Box of(const size_t* origin, const size_t* region, size_t row_pitch = 0,
                size_t slice_pitch = 0);
};

struct Part {
  // A box counts bytes, or pixels of its own image, or as many bytes as the other part has.
  enum class Unit : uint8_t { bytes, pixels, as_other_part, whole };

  cl_mem memory = nullptr;
  Use::Kind kind = Use::Kind::read;
  Unit unit = Unit::bytes;
  Box box;
};

inline constexpr Part kWholeArgument{.kind = Use::Kind::argument, .unit = Part::Unit::whole};

// One call that enqueues a command.
struct Request {
  const char* function = nullptr;
  cl_command_queue queue = nullptr;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  bool blocks = false;
  Order::Role role = Order::Role::work;
  HostCommand::Kind kind = HostCommand::Kind::transfer;
  // Those with a memory object count.
  std::array<Part, 2> parts{};
  // What a migration or a native kernel takes whole.
  std::span<const cl_mem> others;
  Use::Kind use_of_others = Use::Kind::write;
  // The host's side of a transfer or a map, or the pointer to unmap.
  const void* host = nullptr;
  std::optional<Box> host_box;
  bool invalidates = false;
  uint64_t pattern_size = 0;
  const LaunchCall* launch = nullptr;
};

// Counted from the start of the object. Nothing for a part that does not lie within it.
std::optional<Area> area_of(const Part& part, const MemoryObject& object, uint64_t other_size);
// In addresses. The box's pitches are the host's, and its region is taken from `device`.
std::optional<Area> host_area_of(const void* host, const Box& box, const Area& device,
                                 const MemoryObject& object);

}  // namespace clshadow::host
