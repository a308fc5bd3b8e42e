// Runs the kernel in Oclgrind, which shares no code with the shadow or with our own trace.

#include <algorithm>

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/kernel/simulator_log.h"
#include "shadow/diagnose/kernel/sweep.h"
#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// Its race detector keeps about 50 bytes for each byte of memory.
constexpr uint64_t kMostSimulatedBytes = uint64_t{24} << 20;

SharedProgram for_simulator(const Subject& subject, const Range& range) {
  Program program = *subject.model->portable();
  // Optimising would merge accesses and lose their lines.
  for (Unit& unit : program.units)
    unit.options = replace_all(unit.options, "CL3.0", "CL1.2") + " -cl-opt-disable";
  return with_prelude(program, slice_prelude(range));
}

bool is_believed(const Inquiry& inquiry, const SimulatorReport& report) {
  const KernelFacts& facts = inquiry.subject.model->facts();
  if (inquiry.has_fault(report.cause)) return true;
  // Where the trace saw everything and knows better, its word stands.
  const bool trace_knows = inquiry.traced_everything && !facts.has_async_copies;
  if (report.cause == Cause::out_of_bounds)
    return !trace_knows || inquiry.has_unplaced_accesses || contains(report.message, "private");
  if (report.cause == Cause::undefined_behavior) return !trace_knows;
  if (report.cause != Cause::data_race) return true;
  const bool excused = std::ranges::any_of(report.places, [&](const Place& place) {
    return std::ranges::count(inquiry.excused_race_lines, place.line) > 0;
  });
  return !trace_knows && !excused && !facts.atomics_show_order;
}

std::string_view usual_fix(Cause cause) {
  if (cause == Cause::data_race)
    return "Put a barrier between the two accesses, or make them atomic.";
  if (cause == Cause::barrier_divergence)
    return "Let every work-item of the group reach each barrier.";
  if (cause == Cause::out_of_bounds) return "Check the index and its guard against the size.";
  return "Align the access, and wait for every asynchronous copy.";
}

// Oclgrind carries asynchronous copies out where they are waited for, and names that line.
void add_places_of_copies(const Syntax& syntax, std::vector<Place>& places) {
  std::vector<Place> copies;
  bool names_a_wait = false;
  walk(syntax, [&](const Node& node, const Ancestors& /*above*/) {
    if (node.kind != Node::Kind::call) return;
    if (node.name.starts_with("async_work_group")) copies.push_back(node.place);
    if (node.name == "wait_group_events" && std::ranges::count(places, node.place) > 0)
      names_a_wait = true;
  });
  if (names_a_wait) places.insert(places.end(), copies.begin(), copies.end());
}

void add_report(Inquiry& inquiry, SimulatorReport report) {
  std::vector<std::string> places;
  for (const Place& place : report.places) places.push_back(place.text());
  const std::string what =
      cat("Oclgrind reports \"", report.message, '"', places.empty() ? "" : " at ",
          join(places, " and "), report.work_items.empty() ? "" : ", by ",
          join(report.work_items, " and "));
  add_places_of_copies(*inquiry.subject.model->syntax(), report.places);
  const auto known = std::ranges::find(inquiry.evidence.faults, report.cause, &Fault::cause);
  if (known == inquiry.evidence.faults.end())
    return inquiry.add_fault(report.cause, what, std::string(usual_fix(report.cause)),
                             report.places);
  inquiry.evidence.facts.push_back(what + '.');
  if (known->lines.empty()) known->lines = own_lines(report.places);
}

class Simulation {
 public:
  Simulation(Inquiry& inquiry, Executor& simulator, Seconds budget)
      : inquiry_(inquiry),
        simulator_(simulator),
        budget_(budget),
        range_(with_groups(inquiry.subject.launch().range)),
        program_(for_simulator(inquiry.subject, range_)) {}

  std::optional<double> run(const Box& box) {
    Launch launch = inquiry_.subject.with(program_);
    launch.range = range_of(box, range_);
    simulator_.take_log();
    const Runner briefly(inquiry_.runner.drivers, inquiry_.runner.settings,
                         std::min(2 * budget_ + Seconds(1), inquiry_.runner.time_left()));
    RunResult result = briefly.run(&simulator_, inquiry_.subject, std::move(launch));
    if (result.outcome.status == Outcome::Status::timed_out && volume(box.count) == 1)
      inquiry_.subject.model->too_slow_to_simulate = true;
    const SimulatorLog log = read_simulator_log(simulator_.take_log());
    // It stops reporting after so many errors, for as long as it lives.
    if (!log.reports.empty() || log.gave_up) simulator_.stop();
    if (log.gave_up || !result.outcome.completed()) {
      problem = log.gave_up ? "met something that it does not support" : describe(result.outcome);
      return std::nullopt;
    }
    if (box.count == range_.groups()) inquiry_.simulated = std::move(result.outcome.after);
    // A fault of an earlier kind brings on reports of the later kinds.
    const SimulatorReport* likeliest = nullptr;
    for (const SimulatorReport& report : log.reports)
      if (is_believed(inquiry_, report) && (!likeliest || report.cause < likeliest->cause))
        likeliest = &report;
    if (!likeliest) return std::min(result.time / budget_, 0.99);
    add_report(inquiry_, *likeliest);
    found = true;
    return std::nullopt;
  }

  std::string problem;
  bool found = false;

 private:
  Inquiry& inquiry_;
  Executor& simulator_;
  Seconds budget_;
  Range range_;
  SharedProgram program_;
};

}  // namespace

void simulate(Inquiry& inquiry) {
  Evidence& evidence = inquiry.evidence;
  if (!inquiry.subject.model->syntax()) return;
  Executor* simulator = inquiry.runner.drivers.simulator();
  if (!simulator || inquiry.subject.launch().bytes() > kMostSimulatedBytes ||
      inquiry.subject.model->too_slow_to_simulate) {
    evidence.facts.emplace_back(simulator ? "The launch is too large for Oclgrind."
                                          : "Oclgrind was not available (package oclgrind), so "
                                            "only the shadow's trace searched the kernel.");
    return;
  }
  const Seconds budget =
      std::min(inquiry.runner.settings.audit_time, inquiry.runner.time_left() / 8);
  Simulation simulation(inquiry, *simulator, budget);
  // For a launch that matched and that the trace has searched, this is only a second look.
  const bool is_second_look = evidence.symptom == Evidence::Symptom::none &&
                              evidence.kernel_audited &&
                              !inquiry.subject.model->facts().has_async_copies;
  const Clock::time_point deadline =
      from_now(is_second_look ? budget : inquiry.runner.time_left() / 3);
  const std::vector<Triple> suspects =
      evidence.faults.empty() ? std::vector<Triple>() : evidence.faults[0].groups;
  // Where the trace has covered every group or found the fault, the edge groups are enough.
  const Seconds for_the_rest =
      inquiry.traced_everything || !evidence.faults.empty() ? Seconds() : budget;
  const uint64_t covered = sweep(inquiry.groups(), suspects, for_the_rest, [&](const Box& box) {
    return Clock::now() < deadline ? simulation.run(box) : std::nullopt;
  });
  if (simulation.found) return;
  if (covered > 0 && simulation.problem.empty()) {
    evidence.kernel_audited = true;
    evidence.groups_audited = std::max(evidence.groups_audited, covered);
    if (evidence.faults.empty())
      evidence.facts.push_back(cat("Oclgrind found no fault in ", covered, " of ",
                                   counted(volume(inquiry.groups()), "work-group"), '.'));
  } else if (evidence.faults.empty()) {
    evidence.facts.push_back(cat("Oclgrind ", simulation.problem, '.'));
  }
}

}  // namespace clshadow
