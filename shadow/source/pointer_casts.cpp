#include "shadow/source/pointer_casts.h"

#include <algorithm>
#include <set>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

bool is_pointer(const Node& node) {
  return node.type.shape == TypeFacts::Shape::pointer || node.type.shape == TypeFacts::Shape::array;
}

// Follows one parameter's pointer through variables and calls, whatever their order.
class PointerFlow {
 public:
  PointerFlow(const Syntax& syntax, const Node& parameter)
      : syntax_(syntax), holders_{parameter.identity} {
    for (size_t known = 0; known != holders_.size();) {
      known = holders_.size();
      walk(syntax, [&](const Node& node, const Ancestors& /*above*/) { spread(node); });
    }
  }

  // The layouts through which the memory is read or written, atomics aside: a compare-and-swap
  // loop casts floats to integers without making them integers.
  [[nodiscard]] std::set<uint32_t> layouts_used() const {
    std::set<uint32_t> layouts;
    walk(syntax_, [&](const Node& node, const Ancestors& above) {
      const Node* user = user_of(above);
      const bool takes_address = user && user->kind == Kind::unary && user->name == "&";
      const bool dereferences = node.kind == Kind::subscript ||
                                (node.kind == Kind::unary && node.name == "*") ||
                                (node.kind == Kind::member && node.name == "->");
      const bool is_built_in =
          node.kind == Kind::call && !is_atomic_call(node) && !syntax_.function_named(node.name);
      if (!(dereferences && !takes_address) && !is_built_in) return;
      for (const Node& operand : node.children)
        if (operand.unwrapped().kind != Kind::member && carries(operand))
          layouts.insert(operand.type.layout);
    });
    return layouts;
  }

  // Whether a cast starts anywhere but at the pointer itself, as `(Cell*)(bytes + 4)` does.
  [[nodiscard]] bool casts_at_an_offset() const {
    bool found = false;
    walk(syntax_, [&](const Node& node, const Ancestors& /*above*/) {
      found = found || (node.kind == Kind::cast && carries(node) &&
                        node.children.back().unwrapped().kind != Kind::reference);
    });
    return found;
  }

  // vstorea_half3 may or may not write a fourth lane.
  [[nodiscard]] bool stores_aligned_half3() const {
    bool found = false;
    walk(syntax_, [&](const Node& node, const Ancestors& /*above*/) {
      found = found || (node.kind == Kind::call && node.name.starts_with("vstorea_half3") &&
                        carries(node.children.back()));
    });
    return found;
  }

  // The type whose bits a compare-and-swap puts there, as `as_uint(old + term)` does, if it is a
  // float.
  [[nodiscard]] std::optional<Scalar> swaps_in_floats() const {
    std::optional<Scalar> found;
    walk(syntax_, [&](const Node& node, const Ancestors& /*above*/) {
      if (!is_atomic_call(node) || !contains(node.name, "cmpxchg") || node.children.size() != 3 ||
          !carries(node.children[0]))
        return;
      const TypeFacts& reinterpreted = node.children[2].unwrapped().type;
      if (syntax_.text_of(node.children[2]).starts_with("as_") && reinterpreted.is_floating() &&
          reinterpreted.lanes == 1)
        found = reinterpreted.scalar;
    });
    return found;
  }

 private:
  [[nodiscard]] bool carries(const Node& node) const {
    if (!is_pointer(node)) return false;
    if (node.kind == Kind::reference) return holders_.contains(node.identity);
    if (node.kind == Kind::unary && node.name == "&" && !node.children.empty()) {
      const Node& target = node.children[0].unwrapped();
      return target.kind == Kind::subscript && carries(target.children[0]);
    }
    return std::ranges::any_of(node.children, [&](const Node& child) { return carries(child); });
  }

  void spread(const Node& node) {
    if (node.kind == Kind::variable && !node.children.empty() && carries(node.children[0]))
      holders_.insert(node.identity);
    if (node.kind == Kind::binary && node.name == "=" && carries(node.children[1]) &&
        node.children[0].unwrapped().kind == Kind::reference)
      holders_.insert(node.children[0].unwrapped().identity);
    if (const Node* callee =
            node.kind == Kind::call ? syntax_.function_named(node.name) : nullptr) {
      const std::vector<const Node*> parameters = callee->parameters();
      for (size_t i = 0; i < std::min(parameters.size(), node.children.size()); ++i)
        if (carries(node.children[i])) holders_.insert(parameters[i]->identity);
    }
  }

  const Syntax& syntax_;
  std::set<uint32_t> holders_;
};

}  // namespace

ElementType element_as_used(const Syntax& syntax, const Node& parameter) {
  const ElementType& declared = syntax.layouts[parameter.type.layout].element;
  if (contains(syntax.source, "vstorea_half3") &&
      PointerFlow(syntax, parameter).stores_aligned_half3())
    return vector_type(Scalar::f16, 3);
  if (declared.slots.size() == 1 && !is_floating(declared.slots[0].scalar) &&
      contains(syntax.source, "cmpxchg"))
    if (const auto held = PointerFlow(syntax, parameter).swaps_in_floats();
        held && scalar_size(*held) == declared.size)
      return scalar_type(*held);
  bool has_casts = false;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    has_casts =
        has_casts ||
        (is_pointer(node) && (node.kind == Kind::cast || node.kind == Kind::implicit_cast) &&
         !node.children.empty() && node.children[0].type.layout != node.type.layout);
  });
  if (!has_casts) return declared;

  const PointerFlow flow(syntax, parameter);
  const std::set<uint32_t> used = flow.layouts_used();
  if (used.empty() || used.contains(parameter.type.layout)) return declared;
  const ElementType& first = syntax.layouts[*used.begin()].element;
  if (first.slots.empty()) return declared;
  // A vector cast can start at any lane, so it says only what the scalars are.
  const Scalar scalar = first.slots[0].scalar;
  if (!syntax.layouts[*used.begin()].record && std::ranges::all_of(used, [&](uint32_t layout) {
        return is_dense_run_of(syntax.layouts[layout].element, scalar);
      }))
    return is_dense_run_of(declared, scalar) ? declared : scalar_type(scalar);
  if (used.size() > 1) return declared;
  // What is padding at offset 0 may be a value at another.
  ElementType element = first;
  size_t value_bytes = 0;
  for (const Slot& slot : element.slots) value_bytes += scalar_size(slot.scalar);
  if (value_bytes < element.size && flow.casts_at_an_offset()) element.incomplete = true;
  return element;
}

}  // namespace clshadow
