#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clshadow {

enum class Scalar : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

size_t scalar_size(Scalar scalar);
std::string_view scalar_name(Scalar scalar);
inline bool is_floating(Scalar scalar) { return scalar >= Scalar::f16; }

// One value inside an element. Padding and the fourth lane of a 3-vector have no slot.
struct Slot {
  // What follows the element in an expression: ".flow[3]", ".x", or nothing.
  std::string path;
  uint32_t offset = 0;
  Scalar scalar = Scalar::u8;
  // A normalised image channel, which a device may round either way.
  bool rounded = false;
  // For a channel of a packed pixel: its place in the scalar. No bits means all of them.
  uint8_t first_bit = 0;
  uint8_t bits = 0;
};

// A pointer inside an element.
struct PointerSlot {
  std::string path;
  uint32_t offset = 0;
  // Into the list of types that the element's own was read with.
  uint32_t target = 0;
};

struct ElementType {
  std::string name;
  uint64_t size = 1;
  std::vector<Slot> slots;
  // Some bytes may be values and have no slot, as in a union whose members differ in size.
  bool incomplete = false;
  std::vector<PointerSlot> pointers;
};

// Whether the type is nothing but such scalars, with no gaps.
bool is_dense_run_of(const ElementType& type, Scalar scalar);
ElementType scalar_type(Scalar scalar);
ElementType vector_type(Scalar scalar, uint32_t lanes);
// A built-in scalar or vector by its OpenCL C name.
std::optional<ElementType> type_named(std::string_view name);

}  // namespace clshadow
