#include "shadow/source/instrument/regrouping.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

enum class Chain : uint8_t { none, sum, product };

Chain chain_of(const Node& node) {
  if (node.kind == Kind::call && (node.name == "mad" || node.name == "fma")) return Chain::sum;
  if ((node.kind != Kind::binary && node.kind != Kind::compound_assignment) || node.name.empty() ||
      !operation_type(node).is_floating())
    return Chain::none;
  if (node.name[0] == '+' || node.name[0] == '-') return Chain::sum;
  return node.name[0] == '*' || node.name[0] == '/' ? Chain::product : Chain::none;
}

const Node& without_parentheses(const Node& node) {
  return node.kind == Kind::parentheses && !node.children.empty()
             ? without_parentheses(node.children[0])
             : node;
}

// Whether `inner`, an operand of `outer`, is more of the same expression's chain.
bool continues(const Node& inner, const Node& outer) {
  return inner.kind == Kind::binary && outer.kind != Kind::call && chain_of(inner) != Chain::none &&
         chain_of(inner) == chain_of(outer) &&
         inner.type.spelling() == operation_type(outer).spelling();
}

// The last operation of the node's expression, and how many nodes are above that.
std::pair<const Node*, size_t> last_operation(const Node& node, const Ancestors& above) {
  std::pair last{&node, above.size()};
  for (size_t i = above.size(); i-- > 0;) {
    if (above[i]->kind == Kind::parentheses) continue;
    if (!continues(*last.first, *above[i])) break;
    last = {above[i], i};
  }
  return last;
}

// `a` of `a[i].x`.
uint32_t base_variable(const Node& node) {
  return node.kind == Kind::reference || node.children.empty() ? node.identity
                                                               : base_variable(node.children[0]);
}

// The variable that receives an expression's result; 0 if there is none.
uint32_t accumulator_of(const Node& last, const Ancestors& above, size_t depth) {
  if (last.kind == Kind::compound_assignment) return base_variable(last.children[0]);
  while (depth > 0 && above[depth - 1]->kind == Kind::parentheses) --depth;
  return depth > 0 && above[depth - 1]->is_assignment() ? base_variable(*above[depth - 1]) : 0;
}

// Two factors have one order, unless one of them is the product so far.
bool has_other_orders(const Node& last, const Ancestors& above, size_t depth) {
  if (chain_of(last) != Chain::product) return chain_of(last) == Chain::sum;
  const uint32_t accumulator = accumulator_of(last, above, depth);
  return std::ranges::any_of(last.children, [&](const Node& operand) {
    return continues(without_parentheses(operand), last) ||
           (accumulator != 0 && base_variable(operand) == accumulator);
  });
}

}  // namespace

const TypeFacts& operation_type(const Node& node) {
  if (node.kind != Kind::compound_assignment) return node.type;
  return node.children[0].type.lanes > 1 ? node.children[0].type : node.children[1].type;
}

// All statements that assign to one variable share a state, so a chain can run through them.
std::string Regrouping::state_of(const Node& last, const Ancestors& above, size_t depth) {
  const uint32_t accumulator = accumulator_of(last, above, depth);
  const std::string type = operation_type(last).spelling();
  std::string name = cat(chain_of(last) == Chain::sum ? "__cs_sum_" : "__cs_product_", type, '_',
                         accumulator != 0 ? cat(accumulator) : cat(last.begin, '_', last.end));
  declarations_[name] = cat("__cs_chain_", type, ' ', name, " = {(", type, ")(0)}; ");
  return '&' + name;
}

void Regrouping::note_operands(Rewriting& at) {
  const auto [last, depth] = last_operation(at.node, at.above);
  if (!has_other_orders(*last, at.above, depth)) return;
  const std::string state = state_of(*last, at.above, depth);
  for (size_t i = 0; i < at.parts.size(); ++i) {
    if (continues(without_parentheses(at.node.children[i]), at.node)) continue;
    const bool divides = i == 1 && at.node.name[0] == '/';
    const std::string_view function = chain_of(at.node) == Chain::sum ? "__cs_term"
                                      : divides                       ? "__cs_divisor"
                                                                      : "__cs_factor";
    at.parts[i] = cat(function, "((", operation_type(at.node).spelling(), ")(", at.parts[i], "), ",
                      state, ')');
  }
}

std::string Regrouping::result(const Rewriting& at, std::string text) {
  const auto [last, depth] = last_operation(at.node, at.above);
  if (last != &at.node || !has_other_orders(*last, at.above, depth)) return text;
  return cat(chain_of(*last) == Chain::sum ? "__cs_end_sum(" : "__cs_end_product(", text, ", ",
             state_of(*last, at.above, depth), ", ", last->end, ')');
}

std::string Regrouping::fused_result(const Rewriting& at, const std::string& text) {
  if (chain_of(at.node) != Chain::sum) return text;
  const std::string state = state_of(at.node, at.above, at.above.size());
  return cat("(__cs_term(", at.parts[0], " * ", at.parts[1], ", ", state, "), __cs_term(",
             at.parts[2], ", ", state, "), ", result(at, text), ')');
}

std::string Regrouping::take_declarations() {
  std::string text;
  for (const auto& [name, declaration] : declarations_) text += declaration;
  declarations_.clear();
  return text;
}

}  // namespace clshadow
