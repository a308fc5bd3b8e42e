#include "shadow/source/instrument/rewrite.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

bool must_be_constant(const Node& node, const Ancestors& above) {
  if (node.kind == Kind::variable)
    return node.is_static || node.type.space == Space::constant ||
           node.type.shape == TypeFacts::Shape::sampler;
  return !above.empty() && above.back()->kind == Kind::case_label &&
         &node != &above.back()->children.back();
}

std::string render(const Syntax& syntax, const Node& node, Ancestors& above,
                   const std::function<std::string(Rewriting&)>& change) {
  if (must_be_constant(node, above)) return syntax.text_of(node);
  Rewriting rewriting{node, above, {}, {}};
  above.push_back(&node);
  for (const Node& child : node.children)
    rewriting.parts.push_back(render(syntax, child, above, change));
  above.pop_back();
  rewriting.text = rewriting.rejoined(syntax);
  return change(rewriting);
}

// Directives stay, because they may define or close something that is still needed. A pragma
// belongs to the statement that follows it.
std::string only_directives(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  bool continued = false;
  for (std::string_view& line : lines) {
    const bool keep = continued || (trim(line).starts_with('#') && !mentions(line, "pragma"));
    continued = keep && trim(line).ends_with('\\');
    if (!keep) line = {};
  }
  return join(lines, "\n");
}

// Added code keeps a static helper from being inlined. A __local array that every call passes is
// then propagated into it, where PoCL takes the array for a global one.
std::string inlined_if_need_be(const Node& function, std::string text) {
  const bool takes_local = std::ranges::any_of(function.parameters(), [](const Node* parameter) {
    const TypeFacts& type = parameter->type;
    return type.space == Space::local || type.target_space == Space::local ||
           type.target_space == Space::generic;
  });
  const std::string head = text.substr(0, function.name_offset - function.begin);
  if (!takes_local || !mentions(head, "static")) return text;
  return text.replace(0, head.size(),
                      "__attribute__((always_inline)) " + replace_all(head, "noinline", "unused"));
}

// Unrolling multiplies the added code, and the time to compile it.
std::string without_unrolling(std::string_view source) {
  std::string text;
  for (const std::string_view line : split(source, '\n'))
    text += cat(trim(line).starts_with("#pragma unroll") ? "#pragma nounroll" : line, '\n');
  return text;
}

}  // namespace

std::string apply_edits(const Syntax& syntax, std::vector<Edit> edits) {
  for (const auto& [begin, end] : syntax.unreached) {
    // A body that a macro makes has no text of its own to drop.
    const std::string_view text = std::string_view(syntax.source).substr(begin, end - begin);
    if (text.starts_with('{') && text.ends_with('}'))
      edits.push_back({begin, end - begin, ';' + only_directives(text)});
  }
  std::ranges::stable_sort(edits, {}, &Edit::offset);
  std::string result;
  uint32_t done = 0;
  for (const Edit& edit : edits) {
    if (edit.offset < done) continue;
    result.append(syntax.source, done, edit.offset - done).append(edit.text);
    done = edit.offset + edit.erase;
  }
  return result.append(syntax.source, std::min<size_t>(done, syntax.source.size()));
}

std::string Rewriting::rejoined(const Syntax& syntax) const {
  std::string joined;
  uint32_t done = node.begin;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Node& child = node.children[i];
    if (child.begin < done || child.end > node.end || child.begin == child.end) continue;
    joined.append(syntax.source, done, child.begin - done).append(parts[i]);
    done = child.end;
  }
  return joined.append(syntax.source, done, node.end - done);
}

std::string rewrite(const Syntax& syntax, const std::function<std::string(Rewriting&)>& change) {
  std::vector<Edit> edits;
  for (const Node& function : syntax.functions) {
    Ancestors above;
    edits.push_back({function.begin, function.end - function.begin,
                     inlined_if_need_be(function, render(syntax, function, above, change))});
  }
  return without_unrolling(apply_edits(syntax, std::move(edits)));
}

bool is_repeatable(const Node& node) {
  if (node.is_assignment() || node.kind == Kind::block) return false;
  if (node.kind == Kind::call &&
      !mentions(
          "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups "
          "get_global_offset get_global_linear_id get_local_linear_id min max clamp mad24 mul24",
          node.name))
    return false;
  return std::ranges::all_of(node.children, is_repeatable);
}

bool is_statement(const Node& node, const Ancestors& above) {
  const Node* user = user_of(above);
  if (!user || user->kind == Kind::block || user->kind == Kind::case_label) return true;
  if (user->kind == Kind::cast) return user->type.shape == TypeFacts::Shape::other;
  if (user->kind == Kind::branch) return &user->children[0].unwrapped() != &node;
  // A loop's body ends it; a do-while loop's condition is followed by a parenthesis.
  return user->kind == Kind::loop && &user->children.back().unwrapped() == &node &&
         user->end == node.end;
}

}  // namespace clshadow
