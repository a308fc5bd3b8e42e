#include "shadow/source/analyse/atomics.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/rewrite.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

// The variable that a call's result goes into; 0 for none.
uint32_t receiver_of(const Ancestors& above) {
  const auto user = std::find_if(above.rbegin(), above.rend(), [](const Node* node) {
    return node->kind == Kind::variable || node->is_assignment();
  });
  if (user == above.rend()) return 0;
  return (*user)->kind == Kind::variable ? (*user)->identity
                                         : (*user)->children[0].unwrapped().identity;
}

// Whether a node is in a loop's head, or in the condition of a branch that leaves the loop.
bool decides_end_of_loop(const Syntax& syntax, const Node& node, const Ancestors& above) {
  bool in_loop = false;
  for (size_t i = 0; i < above.size(); ++i) {
    const Node& outer = *above[i];
    const Node* inner = i + 1 < above.size() ? above[i + 1] : &node;
    if (outer.kind == Kind::loop) {
      in_loop = true;
      const bool is_do = std::string_view(syntax.source).substr(outer.begin).starts_with("do");
      if (inner != (is_do ? &outer.children.front() : &outer.children.back())) return true;
    } else if (in_loop && outer.kind == Kind::branch && inner == outer.children.data()) {
      const std::string text = syntax.text_of(outer);
      if (mentions(text, "break") || mentions(text, "return")) return true;
    }
  }
  return false;
}

bool ends_a_loop(const Syntax& syntax, const Node& call, const Ancestors& above) {
  const auto loop = std::ranges::find(above, Kind::loop, &Node::kind);
  if (loop == above.end()) return false;
  bool ends = decides_end_of_loop(syntax, call, above);
  const uint32_t receiver = receiver_of(above);
  walk(**loop, [&](const Node& node, const Ancestors& within) {
    ends = ends || (receiver != 0 && node.kind == Kind::reference && node.identity == receiver &&
                    decides_end_of_loop(syntax, node, within));
  });
  return ends;
}

size_t calls_of(const Syntax& syntax, const Node& function) {
  size_t count = 0;
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    if (node.kind == Kind::call && node.name == function.name && above[0] != &function)
      count += above[0] == &syntax.kernel() ? 1 : 2;
  });
  return std::max<size_t>(count, 1);
}

// Whether one work-item can get to a place more than once.
bool may_repeat(const Syntax& syntax, const Ancestors& above, int depth = 0) {
  constexpr int kDeepest = 8;
  if (depth == kDeepest || std::ranges::count(above, Kind::loop, &Node::kind) > 0) return true;
  size_t calls = 0;
  walk(syntax, [&](const Node& node, const Ancestors& within) {
    if (calls < 2 && node.kind == Kind::call && node.name == above[0]->name)
      calls += may_repeat(syntax, within, depth + 1) ? 2 : 1;
  });
  return calls > 1;
}

}  // namespace

void read_atomics(const Syntax& syntax, KernelFacts& facts) {
  std::map<Space, size_t> counters;
  std::map<Space, size_t> takings;
  walk(syntax, [&](const Node& call, const Ancestors& above) {
    if (!is_atomic_call(call) || syntax.function_named(call.name)) return;
    facts.has_atomics = true;
    if (!contains(call.name, "xchg") && !contains(call.name, "exchange") &&
        !contains(call.name, "store") && !call.type.is_floating() && is_statement(call, above))
      return;
    facts.atomics_show_order = true;
    const bool counts = contains(call.name, "inc") || contains(call.name, "dec") ||
                        contains(call.name, "add") || contains(call.name, "sub");
    if (counts && ends_a_loop(syntax, call, above)) facts.atomics_end_loops = true;
    const Space space = call.children[0].type.target_space;
    const bool links = !contains(call.name, "cmp") && !contains(call.name, "compare") &&
                       (contains(call.name, "xchg") || contains(call.name, "exchange"));
    if ((counts || links) && !call.type.is_floating() && !is_statement(call, above))
      facts.atomics_interleave |= (takings[space] += may_repeat(syntax, above) ? 2 : 1) > 1;
    size_t& in_space = counters[space];
    in_space += calls_of(syntax, *above[0]);
    if (in_space > 1) facts.has_one_counter = false;
  });
}

}  // namespace clshadow
