#include "shadow/source/add_audit.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/control.h"
#include "shadow/source/portable.h"
#include "shadow/source/preludes.h"
#include "shadow/source/site_table.h"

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

uint32_t add_control_site(SiteTable& table, Site::Kind kind, const Rewriting& at) {
  const uint32_t site = table.add(kind, at.node);
  std::vector<Place>& conditions = table.sites[site].related;
  for (const Node* above : at.above)
    if (above->kind == Kind::branch || above->kind == Kind::loop)
      conditions.insert(conditions.begin(), above->place);
  return site;
}

std::string announce_arguments(SiteTable& table) {
  std::string text;
  const std::vector<const Node*> parameters = table.syntax.kernel().parameters();
  for (uint32_t i = 0; i < std::min<size_t>(parameters.size(), kMostArguments); ++i) {
    const Node& parameter = *parameters[i];
    if (parameter.type.shape != TypeFacts::Shape::pointer &&
        parameter.type.shape != TypeFacts::Shape::array)
      continue;
    const uint32_t site = table.region_of(parameter);
    table.sites[site].argument = i;
    text += cat(" __cs_region(__cs_who, (ulong)", parameter.name, ", __cs_argument_size(", i, "), ",
                site, ", ", table.sites[site].space == Space::local ? 1 : 0, ");");
  }
  return text;
}

std::string trace_control(SiteTable& table, Rewriting& at) {
  const Node& node = at.node;
  if (is_barrier(node) && !at.parts.empty())
    return cat("(__cs_trace_barrier(", at.parts[0], ", ",
               add_control_site(table, Site::Kind::barrier, at), "), __cs_wait(", at.text, "))");
  if (node.kind == Kind::return_statement && at.above.back()->kind != Kind::function &&
      (at.above.size() > 2 || &at.above[1]->children.back() != &node))
    return cat("for (__cs_trace_return(", add_control_site(table, Site::Kind::early_return, at),
               ");;) ", at.text);
  if (&node == table.syntax.kernel().body())
    return cat("{ __cs_identify", announce_arguments(table), " __cs_trace_start();",
               at.text.substr(1));
  if (node.kind == Kind::block && at.above.back()->kind == Kind::function &&
      contains(at.text, "__cs_"))
    return cat("{ __cs_identify ", at.text.substr(1));
  return std::move(at.text);
}

constexpr std::string_view kTraceEverything = R"(
#define __cs_trace_access(address, size, site, kind) __cs_note(__cs_who, address, size, site, kind)
#define __cs_trace_barrier(flags, site) __cs_note(__cs_who, flags, 0, site, __cs_event)
#define __cs_trace_return(site) (void)0
#define __cs_trace_start() (void)0
#define __cs_wait(call) call
)";

// Site 0 says that a work-item exists, in case it reaches no barrier at all.
constexpr std::string_view kTraceBarriers = R"(
#define __cs_trace_access(address, size, site, kind) (void)0
#define __cs_trace_barrier(flags, site) __cs_note(__cs_who, 0, 0, site, __cs_event)
#define __cs_trace_return(site) __cs_note(__cs_who, 0, 0, site, __cs_event)
#define __cs_trace_start() __cs_note(__cs_who, 0, 0, 0, __cs_event)
#define __cs_wait(call) (void)0
)";

}  // namespace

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

std::optional<AuditedKernel> add_audit(const Syntax& expanded) {
  SiteTable table(expanded);
  table.add(Site::Kind::early_return, expanded.kernel());
  const std::string source = rewrite(expanded, [&](Rewriting& at) {
    for (const auto change : {trace_access, define_undefined, trace_control})
      at.text = change(table, at);
    return std::move(at.text);
  });
  if (table.sites.size() > kMostSites - 2 * kMostArguments) return std::nullopt;
  const auto unit = [&](std::string_view hooks) {
    return Unit{cat(control_prelude(), prelude::audit, hooks, main_file_marker(), source),
                expanded.options};
  };
  return AuditedKernel{unit(kTraceEverything), unit(kTraceBarriers), std::move(table.sites)};
}

}  // namespace clshadow
