#include "shadow/source/analyse/exact_outputs.h"

#include <algorithm>
#include <map>
#include <set>

#include "shadow/model/text.h"
#include "shadow/source/instrument/error_bounds.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

// Where a value may come from. Constants and copies of the input have neither.
struct Origins {
  bool rounding = false;
  bool exact_operation = false;

  Origins operator|(const Origins& other) const {
    return {rounding || other.rounding, exact_operation || other.exact_operation};
  }
  bool operator==(const Origins&) const = default;
};

constexpr Origins kRounding{.rounding = true};
constexpr Origins kExactOperation{.exact_operation = true};

bool refers_to_memory(const Node& node) {
  using enum TypeFacts::Shape;
  return node.type.shape == pointer || node.type.shape == array || node.type.shape == image;
}

// The variable that holds an object or points to it: `a` of `a[i].x` and of `*(a + i)`.
uint32_t holder_of(const Node& node) {
  if (node.kind == Kind::reference || node.children.empty()) return node.identity;
  const auto memory = std::ranges::find_if(node.children, refers_to_memory);
  return holder_of(memory == node.children.end() ? node.children[0] : *memory);
}

// Unlike an operand that is read, the left side of `=` has no implicit cast around it. That shows
// an assignment inside a macro, where operators have no text.
bool is_object(const Node& node) {
  if (node.children.empty()) return node.kind == Kind::reference;
  if (node.kind == Kind::parentheses) return is_object(node.children[0]);
  return node.kind == Kind::subscript || node.kind == Kind::member || node.kind == Kind::swizzle ||
         (node.kind == Kind::unary && refers_to_memory(node.children[0]));
}

bool is_plain_assignment(const Node& node) {
  return node.kind == Kind::binary &&
         (node.name == "=" || (node.name.empty() && is_object(node.children[0])));
}

class OriginFlow {
 public:
  explicit OriginFlow(const Syntax& syntax)
      : syntax_(syntax),
        is_relaxed_(contains(syntax.options, "-cl-fast-relaxed-math") ||
                    contains(syntax.options, "-cl-unsafe-math-optimizations")) {
    // What is exact is known only once everything that rounds is.
    for (const bool follows_exact : {false, true}) {
      follows_exact_ = follows_exact;
      do {
        changed_ = false;
        for (const Node& function : syntax.functions) evaluate(function, function);
      } while (changed_);
    }
  }

  Origins held_by(uint32_t variable) { return held_[alias_of(variable)]; }

 private:
  [[nodiscard]] uint32_t alias_of(uint32_t variable) const {
    for (auto link = aliases_.find(variable); link != aliases_.end();
         link = aliases_.find(variable))
      variable = link->second;
    return variable;
  }

  void widen(Origins& known, Origins more) {
    if (!follows_exact_) more.exact_operation = false;
    changed_ = changed_ || (known | more) != known;
    known = known | more;
  }

  void store(uint32_t variable, Origins origins) {
    if (variable != 0) widen(held_[alias_of(variable)], origins);
  }

  Origins assign(uint32_t variable, const Node& value, Origins origins) {
    store(variable, origins);
    if (!refers_to_memory(value)) return origins;
    const uint32_t from = alias_of(variable);
    const uint32_t to = alias_of(holder_of(value));
    if (from != to && from != 0 && to != 0) {
      store(to, held_[from]);
      aliases_[from] = to;
      changed_ = true;
    }
    return origins;
  }

  // An exact operation hands on the rounding of its operands.
  static Origins exactly_from(Origins operands) {
    return operands.rounding ? kRounding : kExactOperation;
  }

  [[nodiscard]] Origins result_of_built_in(const Node& call, Origins operands) const {
    const std::string& name = call.name;
    const bool is_half = call.type.is_floating() && call.type.scalar == Scalar::f16;
    // A whole number is off by at least 1 or not at all.
    if (mentions("floor ceil rint round trunc sign step logb", name)) return kExactOperation;
    // Images may round either way, and half may be computed as float.
    if (name.starts_with("write_image") || is_atomic_call(call) ||
        (is_half && (name == "fma" || name.starts_with("convert_"))) ||
        error_bound(name, {.relaxed = is_relaxed_}))
      return kRounding;
    const bool only_moves = name.starts_with("vload") || name.starts_with("async_") ||
                            name.starts_with("shuffle") || name == "select" ||
                            (name.starts_with("vstore") && !contains(name, "half"));
    return only_moves ? operands : exactly_from(operands);
  }

  Origins call(const Node& node, const std::vector<Origins>& arguments, Origins all) {
    if (const Node* callee = syntax_.function_named(node.name)) {
      const std::vector<const Node*> parameters = callee->parameters();
      for (size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
        assign(parameters[i]->identity, node.children[i], arguments[i]);
      return returned_[callee];
    }
    const Origins result = result_of_built_in(node, all);
    const auto target = std::ranges::find_if(node.children, refers_to_memory);
    if (target != node.children.end() && !node.name.starts_with("vload") &&
        !node.name.starts_with("read_image") && !node.name.starts_with("get_image"))
      store(holder_of(*target), result);
    return result;
  }

  static Origins converted(const Node& cast, Origins operand) {
    const TypeFacts& from = cast.children.back().type;
    if (!cast.type.is_floating() || !from.is_number() || from.scalar == cast.type.scalar)
      return operand;
    // Constants are converted all the time, as in `out[i] = 0`.
    if (!contains_node(cast, [](const Node& node) { return node.kind == Kind::reference; }))
      return operand;
    return cast.type.scalar == Scalar::f16 ? kRounding : exactly_from(operand);
  }

  Origins combine(const Node& function, const Node& node, const std::vector<Origins>& parts) {
    Origins all;
    for (const Origins& part : parts) all = all | part;
    // A variable that gets both kinds of value, as a sum does from its start, mostly ends inexact.
    if (node.kind == Kind::reference)
      return held_by(node.identity).rounding ? kRounding : held_by(node.identity);
    if (node.kind == Kind::call) return call(node, parts, all);
    if (parts.empty()) return {};
    if (node.kind == Kind::variable) return assign(node.identity, node.children[0], all);
    if (is_plain_assignment(node))
      return assign(holder_of(node.children[0]), node.children.back(), parts.back());
    if (node.kind == Kind::return_statement) widen(returned_[&function], all);
    if (node.kind == Kind::cast || node.kind == Kind::implicit_cast) return converted(node, all);
    if (!node.type.is_floating()) return all;
    if (node.is_assignment()) store(holder_of(node.children[0]), kRounding);
    return node.is_assignment() || (node.kind == Kind::binary && node.name != ",") ? kRounding
                                                                                   : all;
  }

  Origins evaluate(const Node& function, const Node& node) {
    std::vector<Origins> parts;
    parts.reserve(node.children.size());
    for (const Node& child : node.children) parts.push_back(evaluate(function, child));
    const Origins origins = combine(function, node, parts);
    // No small error survives in an integer.
    const bool is_whole =
        node.type.is_integer() && std::ranges::any_of(node.children, [](const Node& child) {
          return child.type.is_floating();
        });
    return is_whole ? Origins{} : origins;
  }

  const Syntax& syntax_;
  const bool is_relaxed_;
  bool follows_exact_ = false;
  bool changed_ = false;
  // A pointer and what it points to count as one, as do pointers that are assigned to each other.
  std::map<uint32_t, uint32_t> aliases_;
  std::map<uint32_t, Origins> held_;
  std::map<const Node*, Origins> returned_;
};

}  // namespace

std::vector<bool> exact_outputs(const Syntax& syntax) {
  OriginFlow flow(syntax);
  std::vector<bool> exact;
  for (const Node* parameter : syntax.kernel().parameters()) {
    const Origins origins = flow.held_by(parameter->identity);
    exact.push_back(!origins.rounding || origins.exact_operation);
  }
  return exact;
}

}  // namespace clshadow
