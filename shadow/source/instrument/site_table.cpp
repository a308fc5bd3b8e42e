#include "shadow/source/instrument/site_table.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

std::string one_line(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string line;
  for (const std::string_view part : split(text.substr(0, 4 * kLongest), '\n'))
    if (!trim(part).starts_with('#')) line += cat(line.empty() ? "" : " ", trim(part));
  return line.size() > kLongest ? line.substr(0, kLongest) + "..." : line;
}

}  // namespace

SiteTable::SiteTable(const Syntax& source) : syntax(source) {
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.kind == Kind::cast && node.type.shape == TypeFacts::Shape::pointer &&
        node.type.target_space == Space::private_memory)
      casts_private_pointers = true;
  });
}

uint32_t SiteTable::add(Site::Kind kind, const Node& node) {
  const bool declares = node.kind == Kind::variable || node.kind == Kind::parameter;
  sites.push_back({.kind = kind,
                   .place = node.place,
                   .text = declares ? node.name
                                    : one_line(std::string_view(syntax.source)
                                                   .substr(node.begin, node.end - node.begin)),
                   .space = node.type.space});
  return static_cast<uint32_t>(sites.size() - 1);
}

uint32_t SiteTable::region_of(const Node& declaration) {
  if (const auto known = regions_.find(declaration.identity); known != regions_.end())
    return known->second;
  const uint32_t site = add(Site::Kind::region, declaration);
  if (declaration.type.shape == TypeFacts::Shape::pointer && declaration.kind == Kind::parameter)
    sites[site].space = declaration.type.target_space;
  sites[site].related = uses_of(declaration);
  return regions_[declaration.identity] = site;
}

const Node* SiteTable::declaration_of(const Node& reference) {
  if (declarations_.empty()) {
    for (const Node& variable : syntax.program_variables)
      declarations_[variable.identity] = &variable;
    walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
      if (node.kind == Kind::variable || node.kind == Kind::parameter)
        declarations_[node.identity] = &node;
    });
  }
  const auto found = declarations_.find(reference.identity);
  return found == declarations_.end() ? nullptr : found->second;
}

std::vector<Place> SiteTable::uses_of(const Node& declaration) const {
  std::vector<Place> reads;
  std::vector<Place> writes;
  walk(syntax, [&](const Node& node, const Ancestors& above) {
    if (node.kind != Kind::reference || node.identity != declaration.identity) return;
    const bool is_written = std::ranges::any_of(above, [&](const Node* user) {
      return user->kind == Kind::binary && user->name == "=" && user->begin == node.begin;
    });
    (is_written ? writes : reads).push_back(node.place);
  });
  reads.insert(reads.end(), writes.begin(), writes.end());
  return reads;
}

}  // namespace clshadow
