#include "shadow/source/analyse/feeding_places.h"

#include <algorithm>
#include <set>

namespace clshadow {
namespace {

using Kind = Node::Kind;

struct Definition {
  uint32_t variable;
  Place place;
};

// `a` of `a[i].x`.
uint32_t variable_in(const Node& target) {
  const Node& node = target.unwrapped();
  return node.kind == Kind::reference || node.children.empty() ? node.identity
                                                               : variable_in(node.children[0]);
}

bool names_a_variable(const Node& node) {
  return node.kind == Kind::reference && node.identity != 0;
}

// The last comes first.
std::vector<Definition> definitions_in(const Syntax& syntax) {
  std::vector<Definition> all;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.children.empty() || !(node.kind == Kind::variable || node.is_assignment()) ||
        !contains_node(node.children.back(), names_a_variable))
      return;
    all.push_back(
        {node.kind == Kind::variable ? node.identity : variable_in(node.children[0]), node.place});
  });
  std::ranges::reverse(all);
  return all;
}

}  // namespace

std::vector<Place> feeding_places(const Syntax& syntax, const Place& place, size_t most) {
  const std::vector<Definition> definitions = definitions_in(syntax);
  std::vector<Place> places{place};
  for (size_t i = 0; i < places.size() && places.size() <= most; ++i) {
    std::set<uint32_t> used;
    walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
      if (names_a_variable(node) && node.place == places[i]) used.insert(node.identity);
    });
    for (const Definition& definition : definitions)
      if (used.contains(definition.variable) && std::ranges::count(places, definition.place) == 0)
        places.push_back(definition.place);
  }
  places.erase(places.begin());
  places.resize(std::min(places.size(), most));
  return places;
}

}  // namespace clshadow
