#include "shadow/model/element_type.h"

#include <algorithm>
#include <array>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct ScalarFacts {
  std::string_view name;
  size_t size;
};

constexpr std::array<ScalarFacts, 11> kScalars{{{"char", 1},
                                                {"uchar", 1},
                                                {"short", 2},
                                                {"ushort", 2},
                                                {"int", 4},
                                                {"uint", 4},
                                                {"long", 8},
                                                {"ulong", 8},
                                                {"half", 2},
                                                {"float", 4},
                                                {"double", 8}}};

}  // namespace

size_t scalar_size(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].size; }

std::string_view scalar_name(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)].name; }

bool is_dense_run_of(const ElementType& type, Scalar scalar) {
  return type.slots.size() * scalar_size(scalar) == type.size &&
         std::ranges::all_of(type.slots, [&](const Slot& slot) { return slot.scalar == scalar; });
}

ElementType scalar_type(Scalar scalar) {
  return {.name = std::string(scalar_name(scalar)),
          .size = scalar_size(scalar),
          .slots = {Slot{.scalar = scalar}}};
}

ElementType vector_type(Scalar scalar, uint32_t lanes) {
  ElementType type{.name = cat(scalar_name(scalar), lanes),
                   .size = scalar_size(scalar) * (lanes == 3 ? 4 : lanes)};
  for (uint32_t lane = 0; lane < lanes; ++lane)
    type.slots.push_back(
        {.path = lanes <= 4 ? cat('.', "xyzw"[lane]) : cat(".s", "0123456789abcdef"[lane % 16]),
         .offset = static_cast<uint32_t>(lane * scalar_size(scalar)),
         .scalar = scalar});
  return type;
}

std::optional<ElementType> type_named(std::string_view name) {
  for (size_t i = 0; i < kScalars.size(); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    if (name == scalar_name(scalar)) return scalar_type(scalar);
    for (const uint32_t lanes : {2U, 3U, 4U, 8U, 16U})
      if (name == cat(scalar_name(scalar), lanes)) return vector_type(scalar, lanes);
  }
  return std::nullopt;
}

}  // namespace clshadow
