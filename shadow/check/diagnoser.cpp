#include "shadow/check/diagnoser.h"

#include <algorithm>
#include <bit>

#include "shadow/check/conclusion.h"
#include "shadow/diagnose/make_finding.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"

namespace clshadow {
namespace {

// Launches with the same key went wrong in the same way. An audit is of one launch alone.
std::string case_key(const Suspicion& suspicion) {
  const Subject& subject = suspicion.observed.subject;
  const Observation& seen = suspicion.observed.observation;
  std::string key = cat(subject.launch().program->digest, subject.launch().kernel, '/',
                        static_cast<int>(seen.symptom), doubt_name(seen.doubt),
                        suspicion.is_uncleared ? "!" : "");
  for (const Values& values : subject.wrong.by_view) key += values.empty() ? '-' : 'x';
  return key;
}

// Its memory before, and that of both devices after. Small launches count too, to bound the queue.
uint64_t bytes_held_by(const Suspicion& suspicion) {
  return 3 * suspicion.observed.subject.launch().bytes() + (uint64_t{1} << 20);
}

// A difference is a finding even if no experiment can be made.
Diagnosis investigate_or_give_up(const Observed& observed, const Runner& runner,
                                 const std::function<void()>& on_finding) {
  try {
    return investigate(observed, runner, on_finding);
  } catch (const std::exception& error) {
    const std::string gap = cat("clshadow itself failed (", error.what(), ')');
    return {
        observed.subject,
        {observed.observation,
         {.coverage = {.gap = gap}, .facts = {cat("There is no diagnosis, because ", gap, '.')}}}};
  }
}

Engine::Progress progress_log(const Launch& launch) {
  constexpr Seconds kInterval{5};
  return [&launch, next = from_now(kInterval), kInterval](uint64_t done) mutable {
    if (Clock::now() < next) return;
    next = from_now(kInterval);
    log_info(cat("auditing kernel `", launch.kernel, "`, launch ", launch.number, ": ", done,
                 " of ", counted(volume(with_groups(launch.range).groups()), "work-group")));
  };
}

bool is_settled(const std::optional<Conclusion>& conclusion) {
  return conclusion &&
         (conclusion->kind == Verdict::Kind::finding || conclusion->doubt == Doubt::suppressed);
}

}  // namespace

Diagnoser::Diagnoser(const Settings& settings, Results& results, Drivers::Launches launches)
    : settings_(settings), results_(results), thread_([this, launches] { run(launches); }) {}

void Diagnoser::finish() {
  queue_.close();
  if (thread_.joinable()) thread_.join();
}

// A second opinion cleared only the launch that it saw.
void Diagnoser::count_alike(const std::string& kernel, uint64_t launch,
                            const Conclusion& conclusion) {
  const bool cleared = conclusion.kind == Verdict::Kind::matched;
  results_.count(
      kernel, launch,
      cleared ? Conclusion{.kind = Verdict::Kind::inconclusive, .doubt = Doubt::shadow_disputed}
              : conclusion);
}

bool Diagnoser::has_cleared_alike(const Suspicion& suspicion) {
  std::unique_lock lock(mutex_);
  const auto found = cases_.find(case_key(suspicion));
  if (found == cases_.end()) return false;
  Case& known = found->second;
  // One wait is enough to try the application's patience.
  if (settings_.mode != Mode::field)
    progressed_.wait_for(lock, settings_.timeout, [&] { return known.is_decided; });
  known.is_decided = true;
  return known.conclusion && known.conclusion->kind == Verdict::Kind::matched;
}

void Diagnoser::submit(Suspicion suspicion) {
  std::string key = suspicion.went_wrong() ? case_key(suspicion) : "";
  const uint64_t bytes = bytes_held_by(suspicion);
  const Launch& launch = suspicion.observed.subject.launch();
  std::unique_lock lock(mutex_);
  const auto has_room = [&] {
    return queued_bytes_ == 0 || queued_bytes_ + bytes <= settings_.memory_limit;
  };
  if (key.empty()) {
    progressed_.wait(lock, has_room);
  } else {
    Case& known = cases_[key];
    ++known.seen;
    // A case that gave no finding is looked at again, ever more seldom: a fault may start late.
    const bool is_due =
        known.seen <= 2 || std::has_single_bit(known.seen) || suspicion.is_due_for_audit;
    if (known.queued > 0 && !(is_due && has_room())) {
      known.waiting.push_back(launch.number);
      return;
    }
    if (known.conclusion && (is_settled(known.conclusion) || !is_due))
      return count_alike(launch.kernel, launch.number, *known.conclusion);
    ++known.queued;
  }
  queued_bytes_ += bytes;
  lock.unlock();
  suspicion.observed.subject = suspicion.observed.subject.detached();
  queue_.push({std::move(key), std::move(suspicion)});
}

void Diagnoser::run(Drivers::Launches launches) {
  Drivers drivers(settings_, launches);
  for (auto next = queue_.pop_some(1); !next.empty(); next = queue_.pop_some(1)) {
    const auto& [key, suspicion] = next[0];
    const std::string& kernel = suspicion.observed.subject.launch().kernel;
    std::unique_lock lock(mutex_);
    Case* known = key.empty() ? nullptr : &cases_[key];
    std::optional<Conclusion> conclusion = known ? known->conclusion : std::nullopt;
    if (!is_settled(conclusion)) {
      lock.unlock();
      try {
        conclusion = diagnose(suspicion, drivers, known);
      } catch (const std::exception& error) {
        results_.note("internal", cat("could not diagnose kernel `", kernel, "`: ", error.what()),
                      true);
        conclusion = skipped(Skip::internal_error);
      }
      lock.lock();
    }
    results_.count(kernel, suspicion.observed.subject.launch().number, *conclusion);
    queued_bytes_ -= bytes_held_by(suspicion);
    progressed_.notify_one();
    if (!known) continue;
    known->conclusion = conclusion;
    known->is_decided = true;
    if (--known->queued == 0)
      for (const uint64_t launch : std::exchange(known->waiting, {}))
        count_alike(kernel, launch, *conclusion);
    lock.unlock();
    // The application's device gets its memory back.
    if (!queue_.has_any()) drivers.stop_all();
  }
}

Conclusion Diagnoser::diagnose(const Suspicion& suspicion, Drivers& drivers, Case* known) {
  const bool is_deep = settings_.mode == Mode::deep;
  Runner runner(drivers, settings_,
                settings_.diagnosis_time + (is_deep ? settings_.audit_time : Seconds()));
  if (!settings_.quiet) runner.progress = progress_log(suspicion.observed.subject.launch());
  const Diagnosis diagnosis = investigate_or_give_up(suspicion.observed, runner, [&] {
    const std::lock_guard lock(mutex_);
    if (known) known->is_decided = true;
    progressed_.notify_one();
  });
  const KernelAudit& audit = diagnosis.evidence.kernel;
  if (is_deep)
    results_.note_audit(audit.coverage.total, audit.coverage.groups,
                        std::ranges::any_of(audit.faults, [](const Fault& fault) {
                          return fault.work_item.has_value();
                        }));
  if (!audit.faults.empty()) drivers.stop_all();
  const Verdict verdict = reach_verdict(diagnosis.evidence);
  if (verdict.kind == Verdict::Kind::finding) {
    suspicion.kernel->has_finding = true;
    return report(diagnosis, verdict, drivers);
  }
  if (verdict.kind == Verdict::Kind::matched && diagnosis.better_reference)
    suspicion.kernel->prefer(*diagnosis.better_reference);
  explain_no_finding(diagnosis, verdict);
  return conclusion_of(verdict);
}

Conclusion Diagnoser::report(const Diagnosis& diagnosis, const Verdict& verdict, Drivers& drivers) {
  const Subject& subject = diagnosis.subject;
  Finding finding = make_finding(subject, diagnosis.evidence, verdict);
  Executor* shadow = drivers.open(subject.reference.driver);
  finding.origin = {subject.capture.process, subject.launch().primary->label(),
                    subject.is_from_engine ? "clshadow's own engine"
                    : shadow               ? shadow->label()
                                           : ""};
  // A kernel's fault is the same however the program was built; a driver's need not be.
  const std::string identity = verdict.fault && !finding.locations.empty()
                                   ? cat(finding.locations[0].file, ':', finding.locations[0].line)
                                   : subject.launch().program->digest;
  Capture capture = subject.capture;
  capture.outcome.repeated = diagnosis.evidence.repetition.goes_wrong == Answer::yes;
  return results_.report(std::move(finding), identity, capture);
}

void Diagnoser::explain_no_finding(const Diagnosis& diagnosis, const Verdict& verdict) {
  const Subject& subject = diagnosis.subject;
  const Evidence& evidence = diagnosis.evidence;
  const Symptom symptom = evidence.observation.symptom;
  const Coverage& coverage = evidence.kernel.coverage;
  const std::string& kernel = subject.launch().kernel;
  const auto note = [&](const char* topic, const auto&... text) {
    results_.note(topic + kernel,
                  cat("kernel `", kernel, "`, launch ", subject.launch().number, ": ", text...));
  };
  if (symptom >= Symptom::shadow_failed && !subject.shadow.outcome.completed())
    note("shadow ", "the shadow ", describe(subject.shadow.outcome), ", and was restarted");
  if (evidence.opinion.clears_primary)
    note("opinion ", "a second opinion from ", join(evidence.opinion.dissenters, " and "),
         " sides with the application's device",
         symptom != Symptom::outputs_differ       ? ""
         : verdict.kind == Verdict::Kind::matched ? ", so the shadow is taken to be wrong"
                                                  : ", but another sides with the shadow");
  if (symptom == Symptom::primary_failed)
    note("primary ", "the application's device ", describe(subject.capture.outcome),
         coverage.groups > 0 ? ", and no fault showed in the kernel" : "");
  if (!coverage.gap.empty() && (settings_.mode == Mode::deep || symptom != Symptom::outputs_differ))
    note("audit ", "the audit is not whole, because ", coverage.gap, "; it covered ",
         coverage.groups, " of ", counted(coverage.total, "work-group"));
}

}  // namespace clshadow
