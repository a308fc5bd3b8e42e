#include "shadow/check/diagnoser.h"

#include <bit>

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/make_finding.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Symptom = Evidence::Symptom;

bool is_plain_audit(const Suspicion& suspicion) {
  return suspicion.evidence.symptom == Symptom::none && suspicion.subject.shadow.overruns.empty();
}

std::string case_key(const Suspicion& suspicion) {
  const Launch& launch = suspicion.subject.launch();
  std::string key =
      cat(launch.program->digest, launch.kernel, '/', static_cast<int>(suspicion.evidence.symptom),
          doubt_name(suspicion.evidence.undecided));
  // An audit is of one launch; an overrun alone is the same fault each time.
  if (is_plain_audit(suspicion)) key += cat('#', launch.number);
  for (const Values& values : suspicion.subject.wrong.by_view) key += values.empty() ? '-' : 'x';
  return key;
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
void Diagnoser::count_alike(const std::string& kernel, const Conclusion& conclusion) {
  const bool cleared = conclusion.kind == Verdict::Kind::matched;
  results_.count(kernel, cleared ? Conclusion{.kind = Verdict::Kind::inconclusive,
                                              .doubt = Doubt::shadow_disputed}
                                 : conclusion);
}

void Diagnoser::submit(Suspicion suspicion) {
  std::string key = case_key(suspicion);
  const uint64_t bytes = 3 * suspicion.subject.launch().bytes();
  {
    const std::lock_guard lock(mutex_);
    const bool has_room = queued_bytes_ == 0 || queued_bytes_ + bytes <= settings_.memory_limit;
    if (!has_room && is_plain_audit(suspicion)) {
      results_.note("audit backlog",
                    "audits are falling behind, so some launches that matched are not audited; "
                    "raise `memory_limit`");
      return results_.count(suspicion.subject.launch().kernel,
                            {.partial = suspicion.subject.comparison.is_partial()});
    }
    Case& known = cases_[key];
    ++known.seen;
    // A case that gave no finding is looked at again, ever more seldom: a fault may start late.
    const bool is_due = known.seen <= 2 || std::has_single_bit(known.seen);

    if (known.queued > 0 && !(is_due && has_room)) {
      ++known.waiting;
      return;
    }
    if (known.conclusion && (is_settled(known.conclusion) || !is_due))
      return count_alike(suspicion.subject.launch().kernel, *known.conclusion);
    ++known.queued;
    queued_bytes_ += bytes;
  }
  suspicion.subject = suspicion.subject.detached();
  queue_.push({std::move(key), std::move(suspicion)});
}

void Diagnoser::run(Drivers::Launches launches) {
  Drivers drivers(settings_, launches);
  for (auto next = queue_.pop_some(1); !next.empty(); next = queue_.pop_some(1)) {
    auto& [key, suspicion] = next[0];
    const std::string& kernel = suspicion.subject.launch().kernel;
    std::unique_lock lock(mutex_);
    Case& known = cases_[key];
    Conclusion conclusion = known.conclusion.value_or(Conclusion{});
    if (!is_settled(known.conclusion)) {
      lock.unlock();
      try {
        conclusion = diagnose(suspicion, drivers);
      } catch (const std::exception& error) {
        results_.note("internal", cat("could not diagnose kernel `", kernel, "`: ", error.what()),
                      true);
        conclusion = skipped(Skip::internal_error);
      }
      lock.lock();
    }
    results_.count(kernel, conclusion);
    known.conclusion = conclusion;
    queued_bytes_ -= 3 * suspicion.subject.launch().bytes();
    if (--known.queued == 0)
      for (; known.waiting > 0; --known.waiting) count_alike(kernel, conclusion);
    lock.unlock();
    // The application's device gets its memory back.
    if (queue_.empty() && suspicion.evidence.symptom != Symptom::none) drivers.stop_all();
  }
}

Conclusion Diagnoser::diagnose(Suspicion& suspicion, Drivers& drivers) {
  const Subject& subject = suspicion.subject;
  const Runner runner(drivers, settings_, settings_.diagnosis_time);
  Inquiry inquiry{subject, runner, suspicion.evidence};
  const Evidence& evidence = inquiry.evidence;
  investigate(inquiry);
  if (settings_.mode == Mode::deep)
    results_.note_audit(volume(inquiry.groups()), evidence.groups_audited);
  if (!evidence.faults.empty()) drivers.stop_all();

  const Verdict verdict = reach_verdict(evidence);
  if (verdict.kind == Verdict::Kind::finding) return report(suspicion, evidence, verdict, drivers);
  if (inquiry.better_reference) suspicion.kernel->prefer(*inquiry.better_reference);
  explain_no_finding(subject, evidence);
  Conclusion conclusion{verdict.kind, verdict.doubt, verdict.skip, 0,
                        subject.comparison.is_partial()};
  if (conclusion.skip == Skip::shadow_crashed &&
      subject.shadow.outcome.status == Outcome::Status::timed_out)
    conclusion.skip = Skip::shadow_timeout;
  if (conclusion.skip == Skip::primary_failed &&
      subject.capture.outcome.status == Outcome::Status::lost)
    conclusion.skip = Skip::unfinished;
  return conclusion;
}

Conclusion Diagnoser::report(const Suspicion& suspicion, const Evidence& evidence,
                             const Verdict& verdict, Drivers& drivers) {
  const Subject& subject = suspicion.subject;
  Finding finding = make_finding(subject, evidence, verdict);
  Executor* shadow = drivers.open(subject.reference.driver);
  finding.origin = {subject.capture.process, subject.launch().primary->label(),
                    shadow ? shadow->label() : ""};
  // A kernel's fault is the same however the program was built; a driver's need not be.
  const std::string identity = verdict.fault && !finding.lines.empty()
                                   ? cat(finding.lines[0])
                                   : subject.launch().program->digest;
  Capture capture = subject.capture;
  capture.outcome.repeated = evidence.primary_repeats == Answer::yes;
  suspicion.kernel->has_finding = true;
  return results_.report(std::move(finding), identity, capture);
}

void Diagnoser::explain_no_finding(const Subject& subject, const Evidence& evidence) {
  const std::string& kernel = subject.launch().kernel;
  const std::string launch = cat("kernel `", kernel, "`, launch ", subject.launch().number, ": ");
  if (evidence.symptom == Symptom::shadow_failed)
    results_.note("shadow " + kernel, cat(launch, "the shadow ", describe(subject.shadow.outcome),
                                          ", and was restarted"));
  if (evidence.shadow_confirmed == Answer::no)
    results_.note("opinion " + kernel,
                  cat(launch, "the shadow is the one that is wrong; a second opinion from ",
                      evidence.dissenter, " sides with the application's device"));
  if (evidence.symptom == Symptom::primary_failed)
    results_.note("primary " + kernel,
                  cat(launch, "the application's device ", describe(subject.capture.outcome),
                      evidence.kernel_audited ? ", and no fault showed in the kernel"
                                              : ", and the kernel could not be audited"));
  if (evidence.symptom == Symptom::none && !evidence.kernel_audited)
    results_.note("audit " + kernel,
                  cat(launch, "it matched, but could not be audited. ", join(evidence.facts, " ")));
}

}  // namespace clshadow
