#include "shadow/source/instrument/breakpoint.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/parse/source_lines.h"

namespace clshadow {
namespace {

// A statement, with the nodes above it.
Ancestors statement_at(const Syntax& syntax, const Place& place) {
  Ancestors path;
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    if (!path.empty() || node.place != place || node.kind == Node::Kind::block) return;
    // Only in a block is there room for another statement, and a macro's block has no text.
    for (size_t i = above.size(); i-- > 0 && path.empty();) {
      if (above[i]->kind != Node::Kind::block || syntax.source[above[i]->begin] != '{') continue;
      path = above;
      path.push_back(&node);
      path.resize(i + 2);
    }
  });
  const Node& body = *syntax.kernel().body();
  if (path.empty() && !body.children.empty())
    path = {&syntax.kernel(), &body, body.children.data()};
  return path;
}

// As a parameter's type, in which an array is a pointer. Empty if it cannot be named outside.
std::string type_text(const Syntax& syntax, const TypeFacts& type) {
  static constexpr std::array kSpaces{"__private ", "__global ", "__local ", "__constant ", ""};
  const Layout& layout = syntax.layouts[type.layout];
  std::string name = layout.record                     ? layout.record->name
                     : type_named(layout.element.name) ? layout.element.name
                                                       : "";
  if (name.empty() || type.is_number() || type.shape == TypeFacts::Shape::record) return name;
  if (type.shape != TypeFacts::Shape::pointer && type.shape != TypeFacts::Shape::array) return {};
  const Space space = type.shape == TypeFacts::Shape::array ? type.space : type.target_space;
  return cat(kSpaces.at(static_cast<size_t>(space)), name, '*');
}

// Their types, by name.
std::map<std::string, std::string> variables_in_scope(const Syntax& syntax, const Ancestors& path) {
  std::map<std::string, std::string> variables;
  const auto add = [&](const Node& node) {
    if (node.kind == Node::Kind::variable || node.kind == Node::Kind::parameter)
      variables[node.name] = type_text(syntax, node.type);
  };
  for (size_t i = 0; i + 1 < path.size(); ++i) {
    for (const Node* earlier = path[i]->children.data(); earlier != path[i + 1]; ++earlier) {
      add(*earlier);
      if (earlier->kind == Node::Kind::declaration) std::ranges::for_each(earlier->children, add);
    }
  }
  std::erase_if(variables, [](const auto& one) { return one.first.empty() || one.second.empty(); });
  return variables;
}

std::string line_directive_for(const Place& place) {
  return cat("\n#line ", place.line, " \"",
             place.header.empty() ? std::string(kMainFile) : file_name(place.header), "\"\n");
}

Place place_at(const Syntax& syntax, size_t offset) {
  Place last;
  each_line(syntax.source.substr(0, offset) + ' ',
            [&](const Place& place, std::string_view /*line*/) { last = place; });
  return last;
}

}  // namespace

// PoCL turns each variable into an array for the whole group. So the trap is in a function that is
// given this work-item's own, under the same names and at the same line.
Breakpoint with_breakpoint(const Syntax& syntax, const Place& place, const Triple& global_id) {
  const Ancestors path = statement_at(syntax, place);
  const Node& body = *syntax.kernel().body();
  const size_t function = path.empty() ? syntax.kernel().begin : path[0]->begin;
  const size_t statement = path.empty() ? body.begin + 1 : path.back()->begin;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const auto& [name, type] : variables_in_scope(syntax, path)) {
    parameters.push_back(cat(type, ' ', name));
    arguments.push_back(type.ends_with('*') ? cat('(', type, ')', name) : name);
  }
  const Place stop = place_at(syntax, statement);
  std::string source = syntax.source;
  source.insert(statement, cat("if (get_global_id(0) == ", global_id[0], " && get_global_id(1) == ",
                               global_id[1], " && get_global_id(2) == ", global_id[2],
                               ") this_work_item(", join(arguments, ", "), "); "));
  source.insert(
      function,
      cat(line_directive_for(stop), "__attribute__((noinline)) void this_work_item(",
          parameters.empty() ? "void" : join(parameters, ", "), ") { __builtin_debugtrap(); }",
          line_directive_for(place_at(syntax, function))));
  return {{source, syntax.options}, stop};
}

}  // namespace clshadow
