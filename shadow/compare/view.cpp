#include "shadow/compare/view.h"

#include <algorithm>

#include "shadow/compare/pixel_type.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

const Rule* rule_for(const std::string& kernel, const View& view, std::span<const Rule> rules) {
  const Rule* found = nullptr;
  for (const Rule& rule : rules)
    if (matches_pattern(rule.kernel, kernel) && (matches_pattern(rule.argument, view.name) ||
                                                 matches_pattern(rule.argument, cat(view.arg))))
      found = &rule;
  return found;
}

// What the kernel computes through one argument shows in every other that overlaps it.
bool is_exact_through_all(const View& view, const Launch& launch,
                          std::span<const ParameterType> parameters) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Argument& other = launch.arguments[i];
    if (other.kind == Argument::Kind::memory && other.allocation == view.allocation &&
        other.offset < view.offset + view.size && view.offset < other.offset + other.size &&
        !parameters[i].is_exact)
      return false;
  }
  return true;
}

}  // namespace

std::string View::path(const Value& value) const {
  const uint64_t index = value.offset / type.size;
  if (!image) return cat(name, '[', index, ']', slot(value).path);
  const Triple& extent = image->extent;
  std::string place = cat(index % extent[0]);
  if (extent[1] > 1 || extent[2] > 1) place += cat(", ", index / extent[0] % extent[1]);
  if (extent[2] > 1) place += cat(", ", index / extent[0] / extent[1]);
  return cat(name, '(', place, ')', slot(value).path);
}

void make_untyped(View& view) {
  view.type = scalar_type(view.size % 4 == 0 ? Scalar::u32 : Scalar::u8);
  view.is_typed = false;
}

ElementType with_pointers_as_values(ElementType type) {
  for (const PointerSlot& pointer : type.pointers)
    type.slots.push_back({pointer.path, pointer.offset, Scalar::u64});
  if (!type.pointers.empty()) std::ranges::stable_sort(type.slots, {}, &Slot::offset);
  return type;
}

void apply_rules(View& view, const std::string& kernel, std::span<const Rule> rules) {
  view.rule = rule_for(kernel, view, rules);
  if (view.image || !view.rule || !view.rule->type) return;
  view.type = *view.rule->type;
  view.is_typed = true;
}

std::vector<View> views_of(const Launch& launch, std::span<const ParameterType> parameters,
                           std::span<const Rule> rules) {
  const bool typed = parameters.size() == launch.arguments.size();
  std::vector<View> views;
  for (uint32_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    if (argument.kind != Argument::Kind::memory) continue;
    View view{i, typed ? parameters[i].name : cat("arg", i), argument.allocation, argument.offset,
              argument.size};
    view.image = launch.allocations[argument.allocation].image;
    view.is_exact = typed && is_exact_through_all(view, launch, parameters);
    if (view.image)
      view.type = pixel_type(*view.image);
    else if (typed)
      view.type = with_pointers_as_values(parameters[i].element);
    else
      make_untyped(view);
    apply_rules(view, launch.kernel, rules);
    // Memory that is bound twice is reported once, under the name that the kernel writes through.
    const auto twin = std::ranges::find_if(views, [&](const View& other) {
      return other.allocation == view.allocation && other.offset == view.offset &&
             other.size == view.size;
    });
    if (twin == views.end())
      views.push_back(std::move(view));
    else if (!twin->rule && (view.rule || (typed && parameters[twin->arg].is_const)))
      *twin = std::move(view);
  }
  return views;
}

Memory memory_before(const Launch& launch) {
  Memory memory;
  for (const Allocation& allocation : launch.allocations) memory.push_back(allocation.before);
  return memory;
}

}  // namespace clshadow
