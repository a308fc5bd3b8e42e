// The shadow can be the one that is wrong, so other runs get a say before anyone is blamed. A run
// speaks only for the values that it has.

#include <algorithm>
#include <cmath>

#include "shadow/compare/gross_values.h"
#include "shadow/diagnose/driver/experiments.h"
#include "shadow/diagnose/observe.h"
#include "shadow/judge/judge_printed.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

struct OtherRun {
  Executor* executor;
  SharedProgram program;
  std::string label;
};

std::vector<OtherRun> on_other_drivers(const Subject& subject, Drivers& drivers) {
  std::vector<Executor*> devices = drivers.other_cpus();
  devices.push_back(drivers.shadow());
  std::vector<OtherRun> runs;
  for (Executor* other : devices)
    if (other && !other->device()->same_driver_as(*subject.launch().primary) &&
        other->spec().device.library != subject.reference.driver.device.library)
      runs.push_back({other, subject.model->portable(), other->label()});
  return runs;
}

// Less independent, and slower. The two changes go one at a time: together they miscompile many
// barriers in PoCL 5.0.
std::vector<OtherRun> in_reserve(const Subject& subject, Drivers& drivers) {
  const SharedProgram& portable = subject.model->portable();
  const SharedProgram unoptimized = with_option(*portable, "-cl-opt-disable");
  std::vector<OtherRun> runs;
  if (Executor* variant = drivers.shadow_variant())
    runs.push_back({variant, portable, variant->label()});
  if (Executor* same = drivers.open(subject.reference.driver))
    runs.push_back({same, unoptimized, same->label() + " with no optimisation"});
  return runs;
}

class Opinions {
 public:
  Opinions(const Subject& subject, const Runner& runner)
      : subject_(subject), runner_(runner), result_{.still_wrong = subject.wrong} {}

  void weigh(const std::string& label, const RunResult& run, const std::optional<Reference>& way) {
    if (!run.outcome.completed()) return;
    const size_t before = result_.still_wrong.count();
    const bool clears_all = sides_with_primary(run);
    if (clears_all || result_.still_wrong.count() < before)
      result_.opinion.dissenters.push_back(label);
    if (clears_all && !result_.better_reference) result_.better_reference = way;
    result_.opinion.clears_primary |= clears_all || (before > 0 && result_.still_wrong.empty());
    // The shadow's own driver cannot outvote an independent run.
    const bool is_outvoted = way && way->driver.device == subject_.reference.driver.device &&
                             result_.opinion.clears_primary;
    if (!clears_all && !is_outvoted && sides_with_shadow(run)) agreeing_.push_back(label);
  }

  void weigh(const EngineReport& engine) {
    if (engine.completed && !subject_.is_from_engine)
      weigh("clshadow's own engine",
            {.outcome = {.status = Outcome::Status::completed, .after = engine.after},
             .printed = engine.printed},
            std::nullopt);
  }

  // Until one is found that can take the shadow's place.
  void ask(const std::vector<OtherRun>& runs) {
    for (const OtherRun& other : runs)
      if (!result_.better_reference)
        weigh(other.label, runner_.run(other.executor, subject_, subject_.with(other.program)),
              Reference{other.executor->spec(), other.program});
  }

  [[nodiscard]] bool confirms_shadow() const { return !agreeing_.empty(); }
  [[nodiscard]] bool has_any() const { return confirms_shadow() || result_.opinion.clears_primary; }

  Consultation conclude() {
    SecondOpinion& opinion = result_.opinion;
    opinion.confirms_shadow = confirms_shadow();
    if (!opinion.dissenters.empty() && !opinion.clears_primary)
      opinion.facts.push_back(
          cat("Other runs have the primary's result for ",
              counted(subject_.wrong.count() - result_.still_wrong.count(), "more value"),
              ", which are left out here: ", join(opinion.dissenters, "; "), '.'));
    if (subject_.shadow.outcome.completed())
      opinion.facts.push_back(
          confirms_shadow() ? cat("Other runs agree with the shadow: ", join(agreeing_, "; "), '.')
                            : "No other run confirmed the shadow's result.");
    return std::move(result_);
  }

 private:
  // Where rounding is at play, it is enough to be ten times nearer than the shadow.
  [[nodiscard]] bool has_primarys_value(const View& view, const Value& value,
                                        const Memory& memory) const {
    const Number primary = number_at(view, subject_.primary_memory(), value);
    const double from_shadow = std::abs(primary - number_at(view, subject_.shadow_memory(), value));
    return is_floating(view.slot(value).scalar) && std::isfinite(from_shadow) &&
           std::abs(primary - number_at(view, memory, value)) * 10 <= from_shadow;
  }

  // Clears the values that the run shares with the primary. True if that is all of them.
  bool sides_with_primary(const RunResult& run) {
    if (!subject_.capture.outcome.completed()) return false;
    const Memory& memory = run.outcome.after;
    if (!subject_.shadow.outcome.completed())
      return subject_.comparison.compare(memory, subject_.primary_memory()).empty();
    if (!subject_.misprinted.empty()) return shows_fault(subject_, run);
    const auto unshared = [&](const Mismatch& values) {
      Mismatch apart = subject_.comparison.among(values, memory, subject_.primary_memory());
      for (size_t i = 0; i < apart.by_view.size(); ++i) {
        const View& view = subject_.comparison.views[i];
        if (apart.by_view[i].empty() ||
            !gross_values(view, apart.by_view[i], view.bytes(subject_.primary_memory()),
                          view.bytes(memory))
                 .empty())
          continue;
        std::erase_if(apart.by_view[i],
                      [&](const Value& value) { return has_primarys_value(view, value, memory); });
      }
      return apart;
    };
    const size_t shared = subject_.wrong.count() - unshared(subject_.wrong).count();
    // A run can be wrong in its own way, as by writing nothing at all. To count, it must have the
    // shadow's values nearly everywhere else.
    if (shared == 0 || judge(subject_, memory, runner_).wrong.count() * 10 > shared * 11)
      return false;
    result_.still_wrong = unshared(result_.still_wrong);
    return shared == subject_.wrong.count();
  }

  [[nodiscard]] bool sides_with_shadow(const RunResult& run) const {
    if (!subject_.shadow.outcome.completed()) return false;
    if (!subject_.misprinted.empty()) return judge_printed(subject_, run.printed, runner_).empty();
    const Judgement judgement = judge(subject_, run.outcome.after, runner_);
    return judgement.wrong.count() * 2 <= subject_.wrong.count() ||
           judgement.doubt == Doubt::atomic_order;
  }

  const Subject& subject_;
  const Runner& runner_;
  Consultation result_;
  std::vector<std::string> agreeing_;
};

RunResult on_simulator(const Subject& subject, const Runner& runner) {
  // It interprets, and knows OpenCL 1.2 alone.
  constexpr uint64_t kMostWorkItems = 1 << 18;
  if (volume(subject.launch().range.global) > kMostWorkItems) return {};
  Program program = *subject.model->portable();
  for (Unit& unit : program.units) unit.options = replace_all(unit.options, "CL3.0", "CL1.2");
  return runner.run(runner.drivers.simulator(), subject,
                    subject.with(with_option(program, "-cl-opt-disable")));
}

}  // namespace

Consultation ask_second_opinion(const Subject& subject, const EngineReport& engine,
                                const Runner& runner) {
  Opinions opinions(subject, runner);
  opinions.weigh(engine);
  opinions.ask(on_other_drivers(subject, runner.drivers));
  if (!opinions.confirms_shadow() && !subject.is_from_engine)
    opinions.ask(in_reserve(subject, runner.drivers));
  if (!opinions.has_any()) opinions.weigh("Oclgrind", on_simulator(subject, runner), std::nullopt);
  return opinions.conclude();
}

bool engine_clears_primary(const Subject& subject, const Runner& runner) {
  const EngineReport engine = runner.on_engine(subject, {.wants_output = true});
  if (std::ranges::any_of(engine.sightings, &Sighting::is_certain)) return false;
  // How far the shadow is off must not become the tolerance of every later launch.
  if (engine.completed && subject.capture.outcome.completed() && !subject.wrong.empty() &&
      !subject.comparison.among(subject.wrong, engine.after, subject.primary_memory()).empty())
    return false;
  Opinions opinions(subject, runner);
  opinions.weigh(engine);
  return opinions.conclude().opinion.clears_primary;
}

}  // namespace clshadow
