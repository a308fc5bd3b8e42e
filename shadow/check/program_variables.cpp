#include "shadow/check/program_variables.h"

#include "shadow/capture/digest.h"
#include "shadow/model/variables.h"
#include "shadow/replay/from_capture.h"
#include "shadow/replay/replay.h"

namespace clshadow {
namespace {

// From a build that has run nothing else.
std::optional<Blob> first_value(const Launch& user, const ProgramVariable& variable,
                                const Runner& runner) {
  Launch launch{.kernel = "clshadow_get_0",
                .primary = user.primary,
                .range = {.global = {variable.bytes, 1, 1}},
                .arguments = {{.kind = Argument::Kind::memory, .size = variable.bytes}},
                .allocations = {{.before = Blob(std::string(variable.bytes, '\0')),
                                 .variable = variable.name}}};
  Program program = *user.program;
  program.units[0].source += variable_kernels(launch);
  launch.program = seal(std::move(program));
  launch.allocations[0].variable.clear();
  Subject subject = subject_of({{}, launch}, runner);
  if (!replay(subject, runner.drivers, runner.settings.timeout) ||
      !subject.shadow.outcome.completed())
    return std::nullopt;
  return subject.shadow_memory()[0].detached();
}

}  // namespace

void ProgramVariables::supply(Capture& capture, const KernelModel& model, const Runner& runner) {
  constexpr size_t kMostSeries = 1 << 16;
  Launch& launch = capture.launch;
  const KernelFacts& facts = model.facts();
  supplied_ = nullptr;
  if (launch.series == 0 || launch.has_variables()) return;
  if (series_.size() == kMostSeries) series_.clear();
  Series& series = series_[{capture.process.pid, launch.series}];
  series.is_lost |=
      std::exchange(series.next_turn, launch.turn + 1) != launch.turn || !model.has_types();
  if (facts.variables.empty() || std::exchange(series.is_lost, true) || facts.obstacle) return;
  for (const ProgramVariable& variable : facts.variables) {
    if (series.values.contains(variable.name)) continue;
    const std::optional<Blob> first = first_value(launch, variable, runner);
    if (!first) return;
    series.values[variable.name] = *first;
  }
  for (const ProgramVariable& variable : facts.variables) {
    const Blob& value = series.values[variable.name];
    launch.allocations.push_back({.before = value, .variable = variable.name});
    if (capture.outcome.completed()) capture.outcome.after.push_back(value);
  }
  // A difference then counts only if the primary shows it again, from these very values.
  capture.outcome.contended |= series.may_have_drifted;
  supplied_ = &series;
}

void ProgramVariables::keep(const Subject& replayed) {
  Series* series = std::exchange(supplied_, nullptr);
  if (!series || !replayed.shadow.outcome.completed() || !replayed.capture.outcome.completed())
    return;
  const KernelFacts& facts = replayed.model->facts();
  const std::vector<Allocation>& allocations = replayed.launch().allocations;
  for (size_t i = 0; i < allocations.size(); ++i)
    if (!allocations[i].variable.empty())
      series->values[allocations[i].variable] = replayed.shadow_memory()[i].detached();
  series->may_have_drifted |=
      facts.computes_with_floats || facts.atomics_show_order || replayed.differs();
  series->is_lost = false;
}

}  // namespace clshadow
