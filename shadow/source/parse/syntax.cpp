#include "shadow/source/parse/syntax.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

bool is_wrapper(const Node& node) {
  return (node.kind == Node::Kind::parentheses || node.kind == Node::Kind::implicit_cast) &&
         node.children.size() == 1;
}

void walk_below(const Node& node, Ancestors& above,
                const std::function<void(const Node&, const Ancestors&)>& visit) {
  visit(node, above);
  above.push_back(&node);
  for (const Node& child : node.children) walk_below(child, above, visit);
  above.pop_back();
}

}  // namespace

std::string TypeFacts::spelling() const {
  return lanes > 1 ? cat(scalar_name(scalar), lanes) : std::string(scalar_name(scalar));
}

std::string Place::text() const {
  return header.empty() ? cat("line ", line) : cat(header, ':', line);
}

const Node& Node::unwrapped() const { return is_wrapper(*this) ? children[0].unwrapped() : *this; }

std::vector<const Node*> Node::parameters() const {
  std::vector<const Node*> found;
  for (const Node& child : children)
    if (child.kind == Kind::parameter) found.push_back(&child);
  return found;
}

const Node* Node::body() const {
  return !children.empty() && children.back().kind == Kind::block ? &children.back() : nullptr;
}

bool Node::is_assignment() const {
  return kind == Kind::compound_assignment || (kind == Kind::binary && name == "=") ||
         (kind == Kind::unary && (name == "++" || name == "--"));
}

const Node* Syntax::function_named(const std::string& name) const {
  const auto found = std::ranges::find(functions, name, &Node::name);
  return found == functions.end() ? nullptr : &*found;
}

std::string Syntax::text_of(const Node& node) const {
  return source.substr(node.begin, node.end - node.begin);
}

void walk(const Node& node, const std::function<void(const Node&, const Ancestors&)>& visit) {
  Ancestors above;
  walk_below(node, above, visit);
}

void walk(const Syntax& syntax, const std::function<void(const Node&, const Ancestors&)>& visit) {
  for (const Node& function : syntax.functions) walk(function, visit);
}

bool contains_node(const Node& root, bool (*wanted)(const Node&)) {
  return wanted(root) || std::ranges::any_of(root.children, [&](const Node& child) {
           return contains_node(child, wanted);
         });
}

const Node* user_of(const Ancestors& above) {
  const auto found = std::find_if(above.rbegin(), above.rend(),
                                  [](const Node* node) { return !is_wrapper(*node); });
  return found == above.rend() ? nullptr : *found;
}

bool is_barrier(const Node& node) {
  return node.kind == Node::Kind::call &&
         (node.name == "barrier" || node.name == "work_group_barrier");
}

bool is_atomic_call(const Node& node) {
  return node.kind == Node::Kind::call &&
         (node.name.starts_with("atomic_") || node.name.starts_with("atom_")) &&
         !node.children.empty() && node.children[0].type.shape == TypeFacts::Shape::pointer;
}

}  // namespace clshadow
