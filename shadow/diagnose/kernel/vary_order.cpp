// Runs the work-items and groups in the opposite order. That shows whether a race that looks meant
// changes the output, and uncovers races that the order of atomics happened to hide.

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/model/text.h"

namespace clshadow {

KernelResult vary_order(const Subject& subject, const EngineReport& first, const Runner& runner) {
  const auto doubtful =
      std::ranges::find(first.sightings, Sighting::Kind::possible_race, &Sighting::kind);
  const bool has_doubt = doubtful != first.sightings.end();
  if (!has_doubt && !first.order_matters) return {};
  if (!first.completed) return {.gap = first.gap};
  const EngineReport reversed =
      runner.on_engine(subject, {.reversed = true, .wants_output = has_doubt}, &first);
  // Groups may wait for those before them, which GPUs allow for.
  if (reversed.never_ended) return {};
  KernelResult result{certain_faults(subject, reversed), reversed.gap};
  if (!has_doubt || !reversed.completed || first.order_matters) return result;
  if (const std::string change = change_between(subject, first, reversed); !change.empty())
    result.faults.emplace_back(fault_of(subject, *doubtful)).what +=
        cat(": in the opposite order, ", change);
  return result;
}

}  // namespace clshadow
