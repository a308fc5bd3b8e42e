#include <algorithm>

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Symptom = Evidence::Symptom;
using Experiment = void (*)(Inquiry&);

void run_all(Inquiry& inquiry, std::initializer_list<Experiment> experiments) {
  for (const Experiment experiment : experiments)
    if (inquiry.runner.has_time()) experiment(inquiry);
}

// After these the kernel may hang or damage a device, and what else it does means nothing.
bool is_unsafe_to_run(const Inquiry& inquiry) {
  return inquiry.has_fault(Cause::barrier_divergence) ||
         inquiry.has_fault(Cause::local_in_called_kernel) ||
         inquiry.has_fault(Cause::out_of_bounds);
}

void audit_kernel(Inquiry& inquiry) {
  run_all(inquiry, {examine_source, check_barriers});
  // A kernel that does not end would use up the time in each experiment.
  if (inquiry.subject.shadow.outcome.status == Outcome::Status::timed_out) return;
  if (!is_unsafe_to_run(inquiry)) run_all(inquiry, {trace_accesses, check_guard_pages});
  if (!is_unsafe_to_run(inquiry)) run_all(inquiry, {vary_order, vary_undefined_values});
  if (!inquiry.has_fault(Cause::local_in_called_kernel)) run_all(inquiry, {simulate});
  if (inquiry.evidence.faults.empty() && inquiry.subject.shadow.outcome.completed())
    run_all(inquiry, {vary_vendor_macros, vary_group_sizes, vary_addresses});
  // An audit that was cut short has not cleared the kernel.
  if (!inquiry.runner.has_time()) inquiry.evidence.kernel_audited = false;
}

}  // namespace

std::string coordinates(const Triple& values, uint32_t dimensions) {
  return dimensions == 1 ? cat(values[0])
                         : cat('(', join(std::span(values).first(dimensions), ", "), ')');
}

std::vector<uint32_t> own_lines(const std::vector<Place>& places) {
  std::vector<uint32_t> lines;
  for (const Place& place : places)
    if (place.header.empty() && place.line > 0 && lines.size() < 4 &&
        std::ranges::count(lines, place.line) == 0)
      lines.push_back(place.line);
  return lines;
}

bool Inquiry::has_fault(Cause cause) const {
  return std::ranges::count(evidence.faults, cause, &Fault::cause) > 0;
}

void Inquiry::add_fault(Cause cause, std::string what, std::string fix,
                        const std::vector<Place>& places, std::vector<Triple> groups) {
  if (subject.launch().range.local_size == LocalSize::unknown) groups.clear();
  evidence.faults.push_back(
      {cause, std::move(what), std::move(fix), own_lines(places), std::move(groups)});
}

std::string Inquiry::describe(const WorkItem& who) const {
  const Range range = with_groups(subject.launch().range);
  const Triple group = group_at(who.group, range.groups());
  Triple item = group_at(who.item, range.local);
  if (subject.launch().range.local_size != LocalSize::unknown)
    return cat("work-item ", coordinates(item, range.dimensions), " of group ",
               coordinates(group, range.dimensions));
  for (size_t d = 0; d < 3; ++d) item[d] += range.offset[d] + group[d] * range.local[d];
  return cat("global id ", coordinates(item, range.dimensions));
}

bool Inquiry::shows_fault(const Outcome& outcome) const {
  return outcome.completed() &&
         subject.comparison.among(subject.wrong, outcome.after, subject.primary_memory()).count() *
                 2 <
             subject.wrong.count();
}

void investigate(Inquiry& inquiry) {
  Evidence& evidence = inquiry.evidence;
  evidence.contended = inquiry.subject.capture.outcome.contended;
  audit_kernel(inquiry);
  const bool is_unexplained = evidence.symptom != Symptom::none && evidence.faults.empty();
  if (is_unexplained) run_all(inquiry, {take_turns});
  if (is_unexplained && evidence.undecided == Doubt::none &&
      evidence.primary_repeats == Answer::not_asked) {
    run_all(inquiry, {ask_second_opinion});
    if (evidence.shadow_confirmed != Answer::no) run_all(inquiry, {repeat_on_primary});
  }
  if (evidence.symptom == Symptom::outputs_differ &&
      reach_verdict(evidence).kind == Verdict::Kind::finding && !is_unsafe_to_run(inquiry)) {
    run_all(inquiry, {attribute_to_groups, compare_local_memory});
    if (evidence.faults.empty()) run_all(inquiry, {compare_layouts, compare_assignments});
  }
  if (!inquiry.runner.has_time())
    evidence.facts.emplace_back("The time for diagnosis ran out; `diagnosis_time` gives more.");
}

}  // namespace clshadow
