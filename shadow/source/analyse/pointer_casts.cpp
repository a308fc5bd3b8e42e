#include "shadow/source/analyse/pointer_casts.h"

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

  [[nodiscard]] std::vector<const Node*> atomic_calls() const {
    std::vector<const Node*> calls;
    walk(syntax_, [&](const Node& node, const Ancestors& /*above*/) {
      if (is_atomic_call(node) && !node.children.empty() && carries(node.children[0]))
        calls.push_back(&node);
    });
    return calls;
  }

  [[nodiscard]] bool is_assigned_through() const {
    bool found = false;
    walk(syntax_, [&](const Node& node, const Ancestors& /*above*/) {
      found = found || (node.is_assignment() &&
                        std::ranges::any_of(node.children[0].unwrapped().children,
                                            [&](const Node& operand) { return carries(operand); }));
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

// Whether all that writes the memory is compare-and-swap with a float's bits, as in `as_uint(old +
// term)`.
bool holds_swapped_floats(const Syntax& syntax, const Node& parameter) {
  const PointerFlow flow(syntax, parameter);
  const std::vector<const Node*> calls = flow.atomic_calls();
  const auto swaps_in_a_float = [&](const Node* call) {
    return contains(call->name, "cmpxchg") && call->children.size() == 3 &&
           syntax.text_of(call->children[2]).starts_with("as_") &&
           call->children[2].unwrapped().type.is_floating() &&
           call->children[2].unwrapped().type.lanes == 1;
  };
  return !calls.empty() && std::ranges::all_of(calls, swaps_in_a_float) &&
         !flow.is_assigned_through();
}

}  // namespace

bool reaches_atomics(const Syntax& syntax, const Node& parameter) {
  return contains(syntax.source, "atom") && !PointerFlow(syntax, parameter).atomic_calls().empty();
}

ElementType element_as_used(const Syntax& syntax, const Node& parameter) {
  const ElementType& declared = syntax.layouts[parameter.type.layout].element;
  if (contains(syntax.source, "vstorea_half3") &&
      PointerFlow(syntax, parameter).stores_aligned_half3())
    return vector_type(Scalar::f16, 3);
  if (declared.slots.size() == 1 && !is_floating(declared.slots[0].scalar) && declared.size >= 4 &&
      contains(syntax.source, "cmpxchg") && holds_swapped_floats(syntax, parameter))
    return scalar_type(declared.size == 4 ? Scalar::f32 : Scalar::f64);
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
