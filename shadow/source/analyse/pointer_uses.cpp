#include "shadow/source/analyse/pointer_uses.h"

#include <algorithm>
#include <set>
#include <span>

namespace clshadow {
namespace {

class PointerFollower {
  using Kind = Node::Kind;
  using Shape = TypeFacts::Shape;
  using Path = std::span<const Node* const>;

 public:
  PointerFollower(const Syntax& syntax, const Node& parameter)
      : syntax_(syntax), holders_{parameter.identity} {}

  PointerUse follow() {
    for (size_t known = 0; known != holders_.size() && !(use_.may_read && use_.may_write);) {
      known = holders_.size();
      walk(syntax_, [&](const Node& node, const Ancestors& above) {
        if (node.kind == Kind::reference && holders_.contains(node.identity))
          follow_pointer(node, above);
      });
    }
    return use_;
  }

 private:
  static bool is_handle(const Node& node) {
    const Shape shape = node.type.shape;
    return shape == Shape::pointer || shape == Shape::image || shape == Shape::array;
  }
  static Path outer(Path above) { return above.first(above.size() - 1); }

  void note(bool reads, bool writes) {
    use_.may_read |= reads;
    use_.may_write |= writes;
  }
  void hold_in(const Node& variable) {
    if (variable.identity != 0 && variable.type.shape != Shape::array && is_handle(variable))
      holders_.insert(variable.identity);
    else
      note(true, true);
  }

  void follow_into_call(const Node& call, size_t position) {
    const std::string& name = call.name;
    if (syntax_.function_named(name)) {
      // Overloads share a name.
      for (const Node& function : syntax_.functions)
        if (const auto all = function.parameters(); function.name == name && position < all.size())
          hold_in(*all[position]);
    } else if (name.starts_with("vload") || name.starts_with("read_image")) {
      note(true, false);
    } else if (name.starts_with("vstore") || name.starts_with("write_image")) {
      note(false, true);
    } else if (name.starts_with("async_work_group_")) {
      note(position != 0, position == 0);
    } else if (!name.starts_with("get_image_") && name != "prefetch") {
      note(true, true);
    }
  }

  // `node` is the pointer, or one that is worked out from it.
  void follow_pointer(const Node& node, Path above) {
    const Node& user = *above.back();
    const auto position = static_cast<size_t>(&node - user.children.data());
    switch (user.kind) {
      case Kind::block:
      case Kind::branch:
      case Kind::loop:
      case Kind::unevaluated: return;
      case Kind::variable: return hold_in(user);
      case Kind::call: return follow_into_call(user, position);
      case Kind::subscript:
      case Kind::member: return follow_memory(user, outer(above));
      case Kind::unary:
        if (user.name == "*" || !is_handle(user)) return follow_memory(user, outer(above));
        if (user.name != "++" && user.name != "--") return note(true, true);
        break;
      case Kind::binary:
        if (!is_handle(user)) return;
        // An operator that a macro made has no name, and may be an assignment.
        if (position == 1 && (user.name == "=" || user.name.empty()) && is_handle(user.children[0]))
          hold_in(user.children[0].unwrapped());
        break;
      default:
        if (!is_handle(user) || user.type.shape == Shape::array) return note(true, true);
    }
    follow_pointer(user, outer(above));
  }

  // `node` names some of the memory.
  void follow_memory(const Node& node, Path above) {
    if (node.type.shape == Shape::pointer) return note(true, true);
    const Node& user = *above.back();
    const bool is_first = &node == user.children.data();
    if (user.kind == Kind::unevaluated) return;
    if (user.type.shape == Shape::pointer &&
        (user.kind == Kind::unary || node.type.shape == Shape::array))
      return follow_pointer(user, outer(above));
    if (user.kind == Kind::member || user.kind == Kind::swizzle || user.kind == Kind::parentheses ||
        user.kind == Kind::implicit_cast || (user.kind == Kind::subscript && is_first))
      return follow_memory(user, outer(above));
    const bool is_operator = user.kind == Kind::binary || user.kind == Kind::unary;
    const bool may_assign =
        is_first && (user.is_assignment() || (is_operator && user.name.empty()));
    note(!(is_first && user.kind == Kind::binary && user.name == "="), may_assign);
  }

  const Syntax& syntax_;
  // The variables and parameters that may hold the pointer.
  std::set<uint32_t> holders_;
  PointerUse use_{false, false};
};

}  // namespace

PointerUse use_of(const Syntax& syntax, const Node& parameter) {
  return PointerFollower(syntax, parameter).follow();
}

}  // namespace clshadow
