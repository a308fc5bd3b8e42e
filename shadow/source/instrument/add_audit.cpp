#include "shadow/source/instrument/add_audit.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/instrument/control.h"
#include "shadow/source/instrument/preludes.h"
#include "shadow/source/instrument/site_table.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

using Kind = Node::Kind;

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

// Site 0 says that a work-item has started.
constexpr std::string_view kTraceEverything = R"(
#define __cs_trace_access(address, size, site, kind) __cs_note(__cs_who, address, size, site, kind)
#define __cs_trace_barrier(flags, site) __cs_note(__cs_who, flags, 0, site, __cs_event)
#define __cs_trace_return(site) (void)0
#define __cs_trace_start() __cs_note(__cs_who, 0, 0, 0, __cs_event)
#define __cs_wait(call) call
)";

constexpr std::string_view kTraceBarriers = R"(
#define __cs_trace_access(address, size, site, kind) (void)0
#define __cs_trace_barrier(flags, site) __cs_note(__cs_who, 0, 0, site, __cs_event)
#define __cs_trace_return(site) __cs_note(__cs_who, 0, 0, site, __cs_event)
#define __cs_trace_start() __cs_note(__cs_who, 0, 0, 0, __cs_event)
#define __cs_wait(call) (void)0
)";

}  // namespace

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
