#include "shadow/diagnose/make_finding.h"

#include <algorithm>

#include "shadow/arrays/picture.h"
#include "shadow/compare/describe_mismatch.h"
#include "shadow/diagnose/citation.h"
#include "shadow/diagnose/locate/group_pattern.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr size_t kMostPrintedLines = 8;

LocalMemory local_memory_of(const Subject& subject, const Evidence& evidence) {
  const Launch& launch = subject.launch();
  LocalMemory memory{.limit_bytes = launch.primary->local_memory_limit};
  for (const Probed& probe : evidence.probes)
    if (probe.local_difference) memory.first_difference = probe.local_difference;
  memory.variables = subject.model->local_variables(launch);
  // Some drivers answer 0 however much there is; the total is then that of the variables.
  uint64_t sum = 0;
  for (const LocalVariable& variable : memory.variables) sum += variable.bytes;
  if (sum == 0 && launch.local_bytes == 0 && !subject.model->syntax()) return memory;
  memory.primary_bytes = launch.local_bytes > 0 ? launch.local_bytes : sum;
  const Outcome& shadow = subject.shadow.outcome;
  if (shadow.completed()) memory.shadow_bytes = shadow.local_bytes > 0 ? shadow.local_bytes : sum;
  return memory;
}

std::optional<WorkGroups> work_groups_of(const Subject& subject, const Evidence& evidence,
                                         const Fault* fault) {
  const Range& range = subject.launch().range;
  if (range.local_size == LocalSize::unknown) return std::nullopt;
  WorkGroups groups =
      evidence.attribution.work_groups.value_or(WorkGroups{.total = volume(range.groups())});
  if (groups.ids.empty() && fault && !fault->groups.empty()) {
    groups.ids = fault->groups;
    // A group that is given up at a fault has been looked at too. The list of them is bounded.
    const Coverage& coverage = evidence.kernel.coverage;
    const bool has_all = coverage.gap.empty() && groups.ids.size() < Sighting::kMostGroups;
    groups.examined = has_all ? groups.total : groups.ids.size();
    if (has_all) groups.pattern = group_pattern(groups.ids, range.groups(), groups.examined);
  }
  groups.ids.resize(std::min(groups.ids.size(), Sighting::kMostGroups));
  return groups;
}

// What would settle a difference that is not explained.
std::string next_step(const Evidence& evidence) {
  if (evidence.repetition.goes_wrong == Answer::no)
    return "Look for what only the application's process has: a stale build in a cache, another "
           "writer to this memory, or a device that fails now and then.";
  if (evidence.observation.is_unmeasured)
    return "If such a difference is rounding in this kernel, a [[rule]] can give it a tolerance.";
  if (evidence.ran_out_of_time || contains(evidence.kernel.coverage.gap, "time"))
    return "Replay the capture with more `diagnosis_time` and `audit_time`.";
  if (evidence.repetition.goes_wrong == Answer::not_known)
    return "Replay the capture on a machine that has the application's device.";
  return "Look at what the evidence says was left out; `clshadow reproduce CAPTURE -o DIR` writes "
         "a test case for other devices.";
}

Facts facts_of(const Subject& subject, const Evidence& evidence, const Fault* fault) {
  Facts facts;
  const auto add = [&](const Facts& more) { facts.insert(facts.end(), more.begin(), more.end()); };
  for (const Probed& probe : evidence.probes) add(probe.symptoms);
  for (const Fault& other : evidence.kernel.faults)
    if (&other != fault)
      facts.push_back(cat("Also ", cause_name(other.cause), ": ", other.what, '.'));
  if (!subject.capture.outcome.completed())
    facts.push_back(cat("The application's device ", describe(subject.capture.outcome), '.'));
  if (!subject.shadow.outcome.completed())
    facts.push_back(cat("The shadow ", describe(subject.shadow.outcome), '.'));
  if (evidence.observation.symptom == Symptom::outputs_agree)
    facts.emplace_back("The two devices' outputs agreed this time; another's may not.");
  for (const Facts* part :
       {&evidence.observation.facts, &evidence.kernel.facts, &evidence.in_turns.facts,
        &evidence.opinion.facts, &evidence.repetition.facts, &evidence.attribution.facts})
    add(*part);
  for (const Probed& probe : evidence.probes) add(probe.facts);
  if (evidence.ran_out_of_time)
    facts.emplace_back("The time for diagnosis ran out; `diagnosis_time` gives more.");
  return facts;
}

void explain(Finding& finding, const Evidence& evidence, const Fault* fault) {
  if (fault) {
    finding.headline = fault->what;
    finding.fix = fault->fix;
  } else if (finding.cause == Cause::miscompile) {
    finding.headline =
        "the driver repeatably gets this launch wrong, and no fault was found in the kernel";
    finding.fix =
        "Report it to the driver's makers; `clshadow reproduce CAPTURE -o DIR` writes a test case "
        "to send.";
  } else {
    finding.headline = "the devices' results differ, and the evidence does not say why";
    finding.fix = next_step(evidence);
  }
}

std::vector<Place> places_to_cite(const Evidence& evidence, const Fault* fault) {
  std::vector<Place> places = fault ? fault->places : std::vector<Place>();
  for (const Probed& probe : evidence.probes)
    if (!fault) places.insert(places.end(), probe.places.begin(), probe.places.end());
  if (std::ranges::none_of(places, &std::string::empty, &Place::header))
    places.insert(places.end(), evidence.attribution.places.begin(),
                  evidence.attribution.places.end());
  return places;
}

// Stored pointers can lead to any number of arrays. The arguments' come first, and all stay.
void shorten_buffers(Finding& finding, size_t arguments) {
  const size_t most = std::max<size_t>(arguments, 16);
  if (finding.buffers.size() <= most) return;
  finding.evidence.push_back(cat(
      "Values differ behind ", counted(finding.buffers.size() - most, "further pointer"), " too."));
  finding.buffers.resize(most);
}

void add_pictures(std::vector<BufferDifference>& buffers, const Subject& subject) {
  for (size_t i = 0; i < subject.wrong.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    const auto buffer = std::ranges::find(buffers, view.arg, &BufferDifference::arg);
    if (view.image && buffer != buffers.end())
      buffer->pictures = pictures_of(view, subject.wrong.by_view[i], subject.primary_memory(),
                                     subject.shadow_memory());
  }
}

}  // namespace

Finding make_finding(const Subject& subject, const Evidence& evidence, const Verdict& verdict) {
  const Launch& launch = subject.launch();
  Finding finding{.kernel = launch.kernel, .launch = launch.number, .cause = verdict.cause};
  explain(finding, evidence, verdict.fault);
  finding.evidence = facts_of(subject, evidence, verdict.fault);
  finding.printed = subject.misprinted;
  finding.printed.resize(std::min(finding.printed.size(), kMostPrintedLines));
  add_citation(finding, cite(*subject.model, places_to_cite(evidence, verdict.fault)));
  finding.work_item = verdict.fault && verdict.fault->work_item ? verdict.fault->work_item
                                                                : evidence.attribution.work_item;
  finding.options = trim(launch.program->units[0].options);
  finding.range = launch.range;
  finding.buffers = describe_mismatch(subject.comparison, subject.wrong, subject.primary_memory(),
                                      subject.shadow_memory());
  shorten_buffers(finding, launch.arguments.size());
  add_pictures(finding.buffers, subject);
  finding.work_groups = work_groups_of(subject, evidence, verdict.fault);
  finding.local_memory = local_memory_of(subject, evidence);
  if (subject.capture.call) finding.calls = {*subject.capture.call};
  return finding;
}

}  // namespace clshadow
