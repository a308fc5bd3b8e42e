#include "shadow/judge/unmeasured.h"

#include <algorithm>

#include "shadow/compare/gross_values.h"
#include "shadow/compare/reordering.h"

namespace clshadow {
namespace {

// What rounding may leave of the launch's largest floats where they cancel.
double residue_of(const Baseline& baseline) {
  double largest = 0;
  for (const View& view : baseline.comparison.views)
    largest = std::max(largest, typical_size(view, view.bytes(baseline.before), true));
  return largest / 100000;
}

// Another order may put floats in other places, but gives much the same ones. It can do anything
// to integers, as to the links of a list.
Values wrong_in_any_order(const Baseline& baseline, const Memory& candidate, const View& view,
                          Values gross) {
  const auto is_integer = [&](const Value& value) { return !is_floating(view.slot(value).scalar); };
  std::erase_if(gross, is_integer);
  if (gross.empty()) return gross;
  const std::string ours = sorted_slots(view, baseline.reference, {});
  const std::string theirs = sorted_slots(view, candidate, {});
  Values differing = differing_values(view, theirs, ours, baseline.comparison.leniency);
  std::erase_if(differing, is_integer);
  if (gross_values(view, differing, theirs, ours, residue_of(baseline)).empty()) gross.clear();
  return gross;
}

}  // namespace

Values wrong_in_any_case(const Baseline& baseline, const Memory& candidate, const View& view,
                         const Values& values, bool order_may_matter) {
  if (values.empty() || (view.rule && view.rule->sets_tolerance())) return values;
  const std::string_view theirs = view.bytes(candidate);
  const std::string_view ours = view.bytes(baseline.reference);
  if (!view.is_typed && baseline.facts.computes_with_floats)
    return order_may_matter ? Values() : gross_untyped_values(view, values, theirs, ours);
  Values gross = baseline.facts.computes_with_floats
                     ? gross_values(view, values, theirs, ours, residue_of(baseline))
                     : values;
  return order_may_matter ? wrong_in_any_order(baseline, candidate, view, std::move(gross)) : gross;
}

}  // namespace clshadow
