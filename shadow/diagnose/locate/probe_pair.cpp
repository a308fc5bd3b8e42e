#include "shadow/diagnose/locate/probe_pair.h"

#include <cmath>

#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {

std::optional<ProbeOutputs> run_probe(Inquiry& inquiry, Unit probe, uint64_t words,
                                      std::string_view watching) {
  const Subject& subject = inquiry.subject;
  if (!inquiry.runner.drivers.primary(*subject.launch().primary)) return std::nullopt;
  const Launch launch = with_output(subject.with(program_of(std::move(probe))), words);
  const Outcome shadow = inquiry.runner.on_shadow(subject, launch).outcome;
  const Outcome primary =
      shadow.completed() ? inquiry.runner.on_primary(subject, launch).outcome : shadow;
  std::string problem;
  if (!primary.completed()) {
    problem =
        cat("the ", shadow.completed() ? "application's device " : "shadow ", describe(primary));
  } else if (subject.comparison.among(subject.wrong, primary.after, shadow.after).empty()) {
    problem = "the fault vanishes under the probe";
  } else if (inquiry.evidence.faults.empty() && !subject.model->facts().atomics_show_order &&
             !inquiry.shows_fault(primary)) {
    problem = "the probe changes the output";
  }
  if (problem.empty()) return ProbeOutputs{output_words(primary), output_words(shadow)};
  inquiry.evidence.facts.push_back(cat(watching, " could not be compared: ", problem, '.'));
  return std::nullopt;
}

bool differ_clearly(Number a, Number b, Scalar scalar, Number scale) {
  if (!is_floating(scalar)) return a != b;
  if (!std::isfinite(a) || !std::isfinite(b)) return a != b && !(std::isnan(a) && std::isnan(b));
  const Number share = scalar == Scalar::f16 ? 1e-2L : scalar == Scalar::f32 ? 5e-5L : 1e-11L;
  return std::abs(a - b) >
         share * std::max({std::abs(a), std::abs(b), scale / 20}) + smallest_normal(scalar);
}

}  // namespace clshadow
