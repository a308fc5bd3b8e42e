#include "shadow/check/checker.h"

#include <algorithm>
#include <bit>

#include "shadow/check/conclusion.h"
#include "shadow/check/replay_launch.h"
#include "shadow/check/slicer.h"
#include "shadow/diagnose/driver/experiments.h"
#include "shadow/diagnose/non_finite.h"
#include "shadow/diagnose/own_driver.h"
#include "shadow/model/text.h"
#include "shadow/replay/headers.h"
#include "shadow/replay/replay.h"
#include "shadow/replay/stored_pointers.h"

namespace clshadow {
namespace {

using Status = Outcome::Status;

constexpr size_t kMostRecords = 1024;
constexpr size_t kMostRemembered = 4096;

Skip reason_for_refusal(const RunResult& result) {
  if (result.group_size_refused) return Skip::group_size;
  if (result.outcome.status == Status::unavailable) return Skip::no_shadow;
  return result.outcome.status == Status::build_failed ? Skip::shadow_build_failed
                                                       : Skip::shadow_feature;
}

bool is_due_for_audit(const Launch& launch, KernelRecord& kernel, const Settings& settings) {
  if (settings.mode != Mode::deep) return false;
  if (kernel.audits.size() >= kMostRemembered) kernel.audits.clear();
  return kernel.audits[audit_key(launch)]++ < settings.audit_launches;
}

CheckedLaunch checked_launch_of(const Suspicion& suspicion) {
  using Agreement = CheckedLaunch::Agreement;
  const Subject& subject = suspicion.observed.subject;
  CheckedLaunch checked{suspicion.kernel, subject.launch().range, Agreement::none,
                        subject.shadow.time};
  if (!suspicion.went_wrong())
    checked.agreement =
        subject.shadow_memory() == subject.primary_memory() ? Agreement::exact : Agreement::close;
  return checked;
}

}  // namespace

Checker::Checker(const Settings& settings, Results& results, Drivers::Launches launches)
    : settings_(settings),
      results_(results),
      drivers_(settings, launches),
      diagnoser_(settings, results, launches),
      ahead_(drivers_, settings, agreed_) {}

void Checker::warm_up() { drivers_.shadow(); }

void Checker::prepare(Capture& capture) {
  try {
    splice_headers(capture.launch, drivers_.engine(), settings_.timeout);
    if (capture.launch.has_addresses())
      keep_reachable(capture, record_of(capture.launch)->model->facts());
  } catch (const std::exception& error) {
    results_.note("internal",
                  cat("could not read kernel `", capture.launch.kernel, "`: ", error.what()), true);
  }
}

void Checker::finish() {
  diagnoser_.finish();
  limit_build_cache(settings_.build_cache_limit);
}

bool Checker::has_checked(const Launch& launch) const {
  return kernels_.contains(kernel_key(launch));
}

std::shared_ptr<KernelRecord> Checker::record_of(const Launch& launch) {
  const std::string key = kernel_key(launch);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  if (kernels_.size() >= kMostRecords) kernels_.clear();
  // The host checks need the kernel's facts even where there is no shadow.
  Executor* shadow = drivers_.shadow();
  const auto model =
      std::make_shared<KernelModel>(launch, shadow ? *shadow->device() : *launch.primary);
  return kernels_[key] = std::make_shared<KernelRecord>(
             model, Reference{shadow ? shadow->spec() : DriverSpec(), model->portable()});
}

CheckedLaunch Checker::check(Capture& capture) {
  const Launch& launch = capture.launch;
  const Clock::time_point start = Clock::now();
  const Foresight ahead = ahead_.take(capture);
  CheckedLaunch checked{.range = launch.range};
  const auto skip = [&](Skip reason) {
    results_.count(launch.kernel, launch.number, skipped(reason));
    return checked;
  };
  Executor* shadow = drivers_.shadow();
  if (std::exchange(last_primary_, launch.primary) != launch.primary)
    results_.note_devices(*launch.primary, shadow ? shadow->device() : nullptr);
  try {
    if (!shadow) {
      results_.note("shadow", drivers_.shadow_problem(), true);
      if (settings_.checks_host()) checked.kernel = record_of(launch);
      return skip(Skip::no_shadow);
    }
    const auto kernel = checked.kernel = record_of(launch);
    if (ahead.has_agreed && !kernel->is_refuted) agreed_.add(ahead.key);
    variables_.supply(capture, *kernel->model, runner(settings_.timeout));
    if (auto examined = examine(capture, kernel, ahead);
        const Skip* reason = std::get_if<Skip>(&examined)) {
      if (*reason == Skip::unknown_memory) checked.kernel = nullptr;
      skip(*reason);
    } else {
      checked = checked_launch_of(std::get<Suspicion>(examined));
      variables_.keep(std::get<Suspicion>(examined).observed.subject);
      examined = with_engine_as_witness(std::move(std::get<Suspicion>(examined)));
      examined = past_a_wrong_shadow(std::move(std::get<Suspicion>(examined)));
      if (settings_.non_finite) warn_of_non_finite(std::get<Suspicion>(examined));
      conclude(with_local_memory_compared(std::move(std::get<Suspicion>(examined))));
    }
    // The lesser of two in a row leaves out a build.
    checked.time = std::min(since(start), std::exchange(kernel->last_check_time, since(start)));
    if (kernel->checks++ == 0) kernel->last_check_time = checked.time;
    return checked;
  } catch (const std::exception& error) {
    results_.note("internal", cat("could not check kernel `", launch.kernel, "`: ", error.what()),
                  true);
    checked = {};
    return skip(Skip::internal_error);
  }
}

Subject Checker::subject_of(const Capture& capture, KernelRecord& kernel) {
  Subject subject{kernel.model, capture, kernel.model->comparison(capture.launch, settings_.rules),
                  kernel.reference()};
  for (const View& view : subject.comparison.views)
    if (view.rule) results_.note_rule(*view.rule);
  return with_local_size(std::move(subject), kernel, runner(2 * settings_.timeout));
}

std::variant<Skip, Suspicion> Checker::examine(const Capture& capture,
                                               std::shared_ptr<KernelRecord> kernel,
                                               const Foresight& ahead) {
  const Launch& launch = capture.launch;
  const KernelFacts& facts = kernel->model->facts();
  if (const std::optional<Skip> obstacle = kernel->model->obstacle(launch)) return *obstacle;
  if (has_unknown_handle(launch, facts)) return Skip::unknown_memory;

  Subject subject = subject_of(capture, *kernel);
  if (!kernel->too_slow.empty() && kernel->too_slow.contains(shape_key(launch)))
    return examine_part(std::move(subject), std::move(kernel));
  const bool audits = is_due_for_audit(launch, *kernel, settings_);
  if (ahead.shadow_time && !kernel->is_refuted) {
    subject.shadow = {.outcome = capture.outcome, .time = *ahead.shadow_time};
    Observation seen = same_memory(subject);
    return Suspicion{{std::move(subject), std::move(seen)}, std::move(kernel)};
  }
  const ResultKey key = ahead.key ? ahead.key : result_key(capture);
  if (auto seen = audits ? std::nullopt : observe_by_short_cut(subject, *kernel, key))
    return Suspicion{{std::move(subject), std::move(*seen)}, std::move(kernel)};

  auto examined = replay_and_observe(std::move(subject), std::move(kernel));
  if (auto* suspicion = std::get_if<Suspicion>(&examined)) {
    suspicion->is_due_for_audit = audits;
    const Subject& replayed = suspicion->observed.subject;
    if (!suspicion->went_wrong() && !may_print(replayed) && has_output_memory(replayed))
      agreed_.add(key);
  }
  return examined;
}

std::optional<Observation> Checker::observe_by_short_cut(Subject& subject, KernelRecord& kernel,
                                                         const ResultKey& key) {
  if (agreed_.has(key)) return same_memory(subject);
  if (!kernel.has_gone_wrong && kernel.needs_slices.empty() &&
      kernel.rows.replay(subject, runner(settings_.timeout))) {
    if (has_output_memory(subject)) agreed_.add(key);
    return same_memory(subject);
  }
  const Runner slicing = runner(2 * settings_.timeout);
  if (settings_.mode != Mode::field || !subject.capture.outcome.completed() ||
      !can_be_sliced(subject, kernel) || replay_if_quick(subject, kernel, slicing))
    return std::nullopt;
  const std::optional<SliceCheck> slice = check_slice(subject, kernel, slicing);
  if (!slice || !slice->agrees) return std::nullopt;
  results_.note_slice(volume(with_groups(subject.launch().range).groups()), slice->groups);
  return Observation{.symptom = Symptom::outputs_agree, .is_partial = true};
}

std::variant<Skip, Suspicion> Checker::replay_and_observe(Subject subject,
                                                          std::shared_ptr<KernelRecord> kernel) {
  const Reference first = subject.reference;
  if (!subject.shadow.outcome.completed() && !replay(subject, drivers_, settings_.timeout)) {
    results_.note("refused " + subject.launch().kernel,
                  cat("kernel `", subject.launch().kernel, "`, launch ", subject.launch().number,
                      ", is not checked: the shadow ", describe(subject.shadow.outcome)));
    return reason_for_refusal(subject.shadow);
  }
  if (subject.reference != first) {
    kernel->prefer(subject.reference);
    results_.note_devices(*subject.launch().primary,
                          drivers_.open(subject.reference.driver)->device());
  }
  LookAhead::note_replay(subject, drivers_.shadow()->spec(), *kernel);
  if (subject.shadow.outcome.status == Status::timed_out) {
    kernel->too_slow.insert(shape_key(subject.launch()));
    if (auto part = examine_part(subject, kernel); std::holds_alternative<Suspicion>(part))
      return part;
  }

  const Runner judging = runner(settings_.timeout);
  kernel->rows.note_replay(subject, judging);
  Observed observed = observe_with_nearest_fusing(std::move(subject), *kernel, judging);
  if (std::optional<Observed> other = observe_in_other_version(observed, *kernel, judging)) {
    observed = std::move(*other);
    kernel = kernels_[kernel_key(observed.subject.launch())] =
        std::make_shared<KernelRecord>(observed.subject.model, observed.subject.reference);
    kernel->tried_other_version = true;
  }
  return Suspicion{std::move(observed), std::move(kernel)};
}

// For a launch that the shadow cannot finish in time.
std::variant<Skip, Suspicion> Checker::examine_part(Subject subject,
                                                    std::shared_ptr<KernelRecord> kernel) {
  std::optional<SliceCheck> slice =
      check_slow_launch(subject, *kernel, runner(4 * settings_.timeout));
  if (!slice) return Skip::shadow_timeout;
  if (slice->agrees) {
    results_.note_slice(volume(with_groups(subject.launch().range).groups()), slice->groups);
    return Suspicion{{std::move(subject), {.symptom = Symptom::outputs_agree, .is_partial = true}},
                     std::move(kernel)};
  }
  auto examined = examine(slice->alone, record_of(slice->alone.launch), {});
  if (auto* suspicion = std::get_if<Suspicion>(&examined)) {
    Observation& seen = suspicion->observed.observation;
    seen.is_partial = true;
    seen.facts.push_back(cat("The shadow was too slow for the whole launch. This is about ",
                             counted(slice->groups, "work-group"),
                             " of it, counted from the range's offset."));
  }
  return examined;
}

// Once the shadow has been overruled, what overruled it checks the launches that differ likewise.
Suspicion Checker::past_a_wrong_shadow(Suspicion suspicion) {
  if (!suspicion.went_wrong() || suspicion.is_due_for_audit ||
      !diagnoser_.has_cleared_alike(suspicion))
    return suspicion;
  const Subject& subject = suspicion.observed.subject;
  Observation& seen = suspicion.observed.observation;
  const bool is_partial = seen.is_partial;
  const Runner asking = runner(settings_.timeout);
  Subject again{subject.model, subject.capture, subject.comparison, suspicion.kernel->reference()};
  if (again.reference != subject.reference && replay(again, drivers_, settings_.timeout))
    suspicion.observed = observe(std::move(again), asking, Effort::full);
  else if (engine_clears_primary(subject, asking))
    seen = same_memory(subject);
  seen.is_partial |= is_partial;
  suspicion.is_uncleared = suspicion.went_wrong();
  return suspicion;
}

// Each kernel's first launch gets a run, and later ones get a tenth of the time.
Suspicion Checker::with_engine_as_witness(Suspicion suspicion) {
  constexpr Seconds kLeastBudget{0.25};
  constexpr int kOnePartIn = 10;
  const Subject& subject = suspicion.observed.subject;
  KernelRecord& kernel = *suspicion.kernel;
  if (!subject.launch().primary->is_cpu ||
      !is_on_own_driver(subject.launch(), subject.reference, drivers_))
    return suspicion;
  results_.note_own_driver();
  const Clock::time_point start = Clock::now();
  const bool is_due = suspicion.is_due_for_audit || kernel.has_gone_wrong || kernel.checks == 0 ||
                      (std::has_single_bit(kernel.checks) && start > engine_rests_until_);
  if (!is_due || kernel.defeats_engine || settings_.mode == Mode::field || suspicion.went_wrong() ||
      !subject.shadow.outcome.completed())
    return suspicion;
  const Seconds budget = suspicion.is_due_for_audit
                             ? settings_.timeout
                             : std::max(kLeastBudget, subject.shadow.time / 2);
  std::optional<Observed> observed =
      observe_on_engine(suspicion.observed, budget, runner(2 * settings_.timeout));
  engine_rests_until_ = from_now(kOnePartIn * since(start));
  kernel.defeats_engine =
      !observed && suspicion.observed.observation.symptom == Symptom::outputs_agree;
  if (!observed) return suspicion;
  results_.note_engine_too();
  suspicion.observed = std::move(*observed);
  if (!suspicion.went_wrong()) return suspicion;
  // The driver's agreement with itself must not stand for the next such launch.
  kernel.is_refuted = true;
  agreed_.clear();
  return suspicion;
}

Suspicion Checker::with_local_memory_compared(Suspicion suspicion) {
  if (settings_.mode != Mode::deep ||
      suspicion.observed.observation.symptom != Symptom::nothing_to_compare)
    return suspicion;
  const std::optional<Capture> capture =
      rerun_for_local_memory(suspicion.observed.subject, runner(2 * settings_.timeout));
  if (!capture) return suspicion;
  auto examined = examine(*capture, record_of(capture->launch), {});
  auto* with_memory = std::get_if<Suspicion>(&examined);
  return std::move(with_memory ? *with_memory : suspicion);
}

void Checker::conclude(Suspicion suspicion) {
  const Observation& seen = suspicion.observed.observation;
  const std::string& kernel = suspicion.observed.subject.launch().kernel;
  if (!suspicion.went_wrong() && !suspicion.is_due_for_audit)
    return results_.count(kernel, suspicion.observed.subject.launch().number,
                          conclusion_of(reach_verdict({seen})));
  if (!seen.obstacle.empty())
    results_.note("variation " + kernel, cat("the valid variation of kernel `", kernel,
                                             "` could not be measured: ", seen.obstacle));
  // A faulty kernel may have damaged the shadow's process.
  if (suspicion.went_wrong() && !std::exchange(suspicion.kernel->has_gone_wrong, true))
    drivers_.stop_all();
  diagnoser_.submit(std::move(suspicion));
}

void Checker::warn_of_non_finite(const Suspicion& suspicion) {
  const Subject& subject = suspicion.observed.subject;
  KernelRecord& kernel = *suspicion.kernel;
  if (kernel.has_made_non_finite) return;
  const std::optional<NonFiniteValues> values = non_finite_written_by(subject);
  // Once there are such values, most launches only pass them on. Those are traced ever more seldom.
  if (!values || !(values->were_inputs_finite || std::has_single_bit(++kernel.non_finite_launches)))
    return;
  std::optional<Finding> warning =
      trace_non_finite(subject, *values, runner(settings_.diagnosis_time));
  if (!warning) return;
  kernel.has_made_non_finite = true;
  warning->origin = {subject.capture.process, subject.launch().primary->label(),
                     drivers_.shadow()->label()};
  results_.report(std::move(*warning), "", subject.capture);
}

void Checker::look_ahead(const std::vector<const Capture*>& captures) {
  if (settings_.mode == Mode::field) return;
  std::vector<LookAhead::Coming> launches;
  for (const Capture* capture : captures) {
    const auto known = kernels_.find(kernel_key(capture->launch));
    launches.push_back({capture, known == kernels_.end() ? nullptr : known->second});
  }
  ahead_.add(launches);
}

}  // namespace clshadow
