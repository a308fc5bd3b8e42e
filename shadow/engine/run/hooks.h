#pragma once

#include <cstdint>

#include "shadow/engine/kernel.h"

// What compiled code calls. Every parameter and result is a pointer or 64 bits wide. A hook that
// meets a fault after which the group cannot go on does not return.
namespace clshadow::engine::hook {

// Accesses whose object and bounds the compiled code has settled. `write` also stores the value.
void read(GroupState* group, uint64_t site, uint64_t offset);
void write(GroupState* group, uint64_t site, uint64_t offset, const char* value);

// Accesses through a pointer that may be into any object.
void load(GroupState* group, uint64_t site, uint64_t address, char* value);
void store(GroupState* group, uint64_t site, uint64_t address, const char* value);
void fill(GroupState* group, uint64_t site, uint64_t address, uint64_t byte);
// The site of the write follows that of the read.
void copy(GroupState* group, uint64_t site, uint64_t to, uint64_t from);
uint64_t atomic(GroupState* group, uint64_t site, uint64_t address, uint64_t operand,
                uint64_t expected);
uint64_t space_of(GroupState* group, uint64_t address);

// Whether the work-item has polled memory in vain for long enough to let the others run.
uint64_t should_yield(GroupState* group, uint64_t counts_as_poll);

[[noreturn]] void fail(GroupState* group, uint64_t site, uint64_t offset);
[[noreturn]] void stop(GroupState* group);
// The bits for a value that OpenCL leaves open.
uint64_t open_value(GroupState* group, uint64_t site, uint64_t offset);

struct CopyArguments {
  uint64_t to;
  uint64_t from;
  uint64_t count;
  uint64_t to_stride;
  uint64_t from_stride;
  uint64_t event;
  bool operator==(const CopyArguments&) const = default;
};
// The site of the write follows that of the read. Returns the event.
uint64_t start_copy(GroupState* group, uint64_t site, const CopyArguments* arguments);
void await_events(GroupState* group, uint64_t site, uint64_t count, uint64_t list);

// Coordinates and colours are four 32-bit lanes. Site::scalar is the colour's type.
inline constexpr uint64_t kFloatCoordinates = uint64_t{1} << 32;
void read_image(GroupState* group, uint64_t site, uint64_t image, uint64_t sampler,
                const char* coordinates, char* colour);
void write_image(GroupState* group, uint64_t site, uint64_t image, const char* coordinates,
                 const char* colour);
enum class ImageFact : uint8_t { width, height, depth, array_size, channel_type, channel_order };
uint64_t image_fact(GroupState* group, uint64_t image, uint64_t fact);

struct PrintedValue {
  uint64_t lanes;
  uint64_t bits;
  // Floats as doubles.
  std::array<uint64_t, 16> values;
};
void print(GroupState* group, uint64_t format, const PrintedValue* values, uint64_t count);

}  // namespace clshadow::engine::hook
