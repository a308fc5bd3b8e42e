#include "shadow/replay/replay.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

bool was_refused(const Outcome& outcome) {
  using Status = Outcome::Status;
  return outcome.status == Status::build_failed || outcome.status == Status::unsupported ||
         outcome.status == Status::unavailable;
}

std::vector<Reference> alternatives(const Subject& subject, Drivers& drivers) {
  const SharedProgram& portable = subject.model->portable();
  std::vector<Reference> others;
  // A driver for OpenCL 3.0 need not take 2.0 by name, yet takes most of what it has.
  if (Program newer = *portable; contains(newer.units[0].options, "CL2.0")) {
    for (Unit& unit : newer.units) unit.options = replace_all(unit.options, "CL2.0", "CL3.0");
    others.push_back({subject.reference.driver, seal(std::move(newer))});
  }
  std::vector<Executor*> fallbacks = drivers.other_cpus();
  // rusticl builds OpenCL C 2.0 without having its functions, and computes nonsense.
  if (contains(portable->units[0].options, "CL2.0"))
    std::erase_if(fallbacks, [](Executor* other) {
      return !other->device()->version.starts_with("OpenCL 2") &&
             !other->device()->has("__opencl_c_generic_address_space");
    });
  // The application's own driver would share its faults, so it comes last.
  std::ranges::stable_partition(fallbacks, [&](Executor* other) {
    return other->spec().device.library != subject.launch().primary->library;
  });
  for (Executor* fallback : fallbacks) others.push_back({fallback->spec(), portable});
  // It need not be registered: Python's packages bring their drivers with them.
  if (Executor* own = drivers.primary_as_shadow(*subject.launch().primary);
      own && own != drivers.shadow() && std::ranges::count(drivers.other_cpus(), own) == 0)
    others.push_back({own->spec(), portable});
  return others;
}

}  // namespace

RunResult run_reference(const Subject& subject, const Reference& reference, Drivers& drivers,
                        Seconds limit) {
  Executor* executor = drivers.open(reference.driver);
  if (!executor) return {.outcome = {.status = Outcome::Status::unavailable}};
  return executor->run({subject.with(reference.program), subject.primary_memory()}, limit);
}

bool replay(Subject& subject, Drivers& drivers, Seconds limit) {
  subject.shadow = run_reference(subject, subject.reference, drivers, limit);
  if (!was_refused(subject.shadow.outcome)) return true;
  for (const Reference& other : alternatives(subject, drivers)) {
    RunResult result = run_reference(subject, other, drivers, limit);
    if (was_refused(result.outcome)) continue;
    subject.shadow = std::move(result);
    subject.reference = other;
    return true;
  }
  return false;
}

std::optional<Subject> replay_in_other_version(const Subject& subject, const Runner& runner) {
  const Launch& launch = subject.launch();
  const std::string source = merged_unit(*launch.program).source;
  Executor* shadow = runner.drivers.open(subject.reference.driver);
  if (!shadow || !leaves_version_open(*launch.program, *launch.primary) ||
      !(mentions(source, "__OPENCL_C_VERSION__") || contains(source, "__opencl_c_")))
    return std::nullopt;
  const auto model =
      std::make_shared<KernelModel>(launch, *shadow->device(), DefaultVersion::newest);
  Subject other{model, subject.capture, model->comparison(launch, runner.settings.rules),
                Reference{subject.reference.driver, model->portable()}};
  other.shadow = run_reference(other, other.reference, runner.drivers, runner.settings.timeout);
  if (!other.shadow.outcome.completed()) return std::nullopt;
  return other;
}

}  // namespace clshadow
