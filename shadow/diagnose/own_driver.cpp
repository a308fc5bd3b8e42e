#include "shadow/diagnose/own_driver.h"

#include <algorithm>

#include "shadow/source/instrument/slices.h"

namespace clshadow {

bool is_on_own_driver(const Launch& launch, const Reference& reference, Drivers& drivers) {
  Executor* shadow = drivers.open(reference.driver);
  return shadow && shadow->device()->same_driver_as(*launch.primary);
}

std::optional<Observed> observe_on_engine(Observed observed, Seconds budget, const Runner& runner) {
  Subject& subject = observed.subject;
  const KernelFacts& facts = subject.model->facts();
  const uint32_t width = subject.launch().sub_group_width;
  if (observed.observation.symptom != Symptom::outputs_agree || subject.lacks_local_size() ||
      !subject.model->has_types() || (width == 0 && !facts.sub_group_uses.empty()))
    return std::nullopt;
  EngineOptions options{.wants_output = true, .budget = budget.count()};
  if (width != 0) options.sub_group_width = width;
  EngineReport engine = runner.on_engine(subject, std::move(options));
  if (!engine.completed || !std::ranges::all_of(engine.sightings, &Sighting::is_commonplace))
    return std::nullopt;

  // Only the driver can show how far valid runs vary, so the engine is the one that is judged.
  Judgement judgement = judge(subject, engine.after, runner);
  if (judgement.agrees()) {
    // Otherwise the audit would run differently, or need the output, which is too large to queue.
    if (engine.sightings.empty() && !engine.width_matters &&
        engine.seconds <= runner.settings.audit_time.count()) {
      engine.after.clear();
      observed.clean_run = std::move(engine);
    }
    return observed;
  }
  if (!judgement.differs() || facts.makes_numbers_of_pointers) return std::nullopt;
  subject.shadow.outcome.after = std::move(engine.after);
  subject.is_from_engine = true;
  subject.wrong = std::move(judgement.wrong);
  Observation& seen = observed.observation;
  seen.symptom = Symptom::outputs_differ;
  seen.is_unmeasured = judgement.unmeasured;
  seen.may_be_a_rare_order = judgement.may_be_a_rare_order;
  seen.facts.emplace_back(
      "The only shadow for this launch is the application's own driver, which repeats the result. "
      "The shadow's values here are from clshadow's own engine.");
  return observed;
}

}  // namespace clshadow
