#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/model/rule.h"

namespace clshadow {

// A launch's allocations at one moment.
using Memory = std::vector<Blob>;

// One value of a view: its byte offset, and which slot of its element it is.
struct Value {
  uint64_t offset = 0;
  uint32_t slot = 0;
};

// One argument's memory, with the type to compare it by.
struct View {
  uint32_t arg = 0;
  std::string name;
  uint32_t allocation = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  ElementType type;
  std::optional<ImageShape> image;
  // The last of the user's rules that applies, if any does.
  const Rule* rule = nullptr;
  // Some of its floats must be exact, so none may differ by a few ULP without a measurement.
  bool is_exact = false;
  // Otherwise the kernel reaches it through a pointer that `arg` leads to.
  bool is_argument = true;
  // Otherwise it is compared as words.
  bool is_typed = true;

  [[nodiscard]] std::string_view bytes(const Memory& memory) const {
    return memory[allocation].view().substr(offset, size);
  }
  [[nodiscard]] uint64_t elements() const { return (size + type.size - 1) / type.size; }
  [[nodiscard]] const Slot& slot(const Value& value) const { return type.slots[value.slot]; }
  // `cells[12].flow[3]`, or `picture(4, 7).g`.
  [[nodiscard]] std::string path(const Value& value) const;
};

// What the source says of one parameter.
struct ParameterType {
  std::string name;
  ElementType element;
  bool is_const = false;
  bool is_exact = false;
};

// Without `parameters`, memory is compared as words.
std::vector<View> views_of(const Launch& launch, std::span<const ParameterType> parameters,
                           std::span<const Rule> rules);
void make_untyped(View& view);
// Stored pointers are values too.
ElementType with_pointers_as_values(ElementType type);
// Finds the view's rule, and takes the type that it gives.
void apply_rules(View& view, const std::string& kernel, std::span<const Rule> rules);

Memory memory_before(const Launch& launch);

}  // namespace clshadow
