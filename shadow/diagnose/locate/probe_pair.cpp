#include "shadow/diagnose/locate/probe_pair.h"

#include <cmath>

#include "shadow/diagnose/observe.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {

ProbeOutputs run_probe(const Subject& subject, Unit probe, uint64_t words,
                       std::string_view watching, bool is_steady, const Runner& runner) {
  if (!runner.has_time() || !runner.drivers.primary(*subject.launch().primary)) return {};
  const Launch launch = with_output(subject.with(program_of(std::move(probe))), words);
  const RunResult shadow = runner.on_shadow(subject, launch);
  const RunResult primary =
      shadow.outcome.completed() ? runner.on_primary(subject, launch) : shadow;
  std::string problem;
  if (!primary.outcome.completed())
    problem = cat("with the probe, the ",
                  shadow.outcome.completed() ? "application's device " : "shadow ",
                  describe(primary.outcome));
  else if (!differ_at_fault(subject, primary, shadow))
    problem = "the fault vanishes under the probe";
  else if (is_steady && !subject.model->facts().atomics_show_order &&
           !shows_fault(subject, primary))
    problem = "the probe changes the output";
  if (problem.empty()) return {output_words(primary.outcome), output_words(shadow.outcome)};
  return {.facts = {cat(watching, " could not be compared: ", problem, '.')}};
}

bool differ_clearly(Number a, Number b, Scalar scalar, double scale) {
  if (!is_floating(scalar)) return a != b;
  if (!std::isfinite(a) || !std::isfinite(b)) return a != b && !(std::isnan(a) && std::isnan(b));
  const double share = scalar == Scalar::f16 ? 1e-2 : scalar == Scalar::f32 ? 5e-5L : 1e-11;
  return std::abs(a - b) >
         share * std::max({std::abs(a), std::abs(b), scale / 20}) + smallest_normal(scalar);
}

}  // namespace clshadow
