#include "shadow/check/results.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

constexpr size_t kMostKernels = 4096;
constexpr size_t kMostNotes = 40;

std::string results_name(const Process& process, uint64_t run_id) {
  std::string name = process.name.substr(0, 60);
  for (char& c : name)
    if (!is_identifier_char(c) && c != '-') c = '_';
  return cat(name, '-', process.pid, '-', digest_of(cat(process.host, run_id)).substr(0, 8),
             ".jsonl");
}

std::string finding_key(const Finding& finding, std::string_view identity) {
  return cat(finding.kernel, '/', cause_name(finding.cause), '/', identity);
}

}  // namespace

Results::Results(const Settings& settings, Ledger& ledger, Process process, uint64_t run_id)
    : settings_(settings),
      ledger_(ledger),
      summary_{.origin = {std::move(process)}, .mode = std::string(mode_name(settings.mode))} {
  if (settings.out.empty()) return;
  check_written(file_.emplace().open(
      fs::path(settings.out) / results_name(summary_.origin.process, run_id), records_));
  if (file_) captures_.emplace(settings.out, settings.capture_limit);
  for (size_t i = 0; i < records_.size(); ++i) {
    if (const auto* finding = std::get_if<Finding>(&records_[i])) {
      findings_[finding_key(*finding, "earlier")] = i;
      counted_findings_.insert(i);
    }
  }
}

void Results::check_written(const ResultsFile::Problem& problem) {
  if (!problem) return;
  log_error(*problem);
  file_.reset();
  captures_.reset();
}

void Results::add(Record record) {
  records_.push_back(std::move(record));
  if (file_) check_written(file_->append(records_.back()));
}

void Results::count(const std::string& kernel, const Conclusion& conclusion) {
  const std::lock_guard lock(mutex_);
  using Kind = Verdict::Kind;
  if (summary_.kernels.size() < kMostKernels || summary_.kernels.contains(kernel))
    summary_.kernels[kernel] +=
        conclusion.kind == Kind::matched || conclusion.kind == Kind::finding ? 1 : 0;
  switch (conclusion.kind) {
    case Kind::matched:
      ++ledger_.matched;
      if (conclusion.partial) ++summary_.partial;
      break;
    case Kind::finding:
      ++ledger_.diverged;
      if (!counted_findings_.insert(conclusion.finding).second)
        ++std::get<Finding>(records_[conclusion.finding]).repeats;
      break;
    case Kind::inconclusive:
      ++ledger_.inconclusive;
      ++summary_.inconclusive_reasons[std::string(doubt_name(conclusion.doubt))];
      if (conclusion.doubt == Doubt::suppressed) ++summary_.suppressed;
      break;
    case Kind::skipped: ledger_.skip(conclusion.skip); break;
  }
}

Conclusion Results::report(Finding finding, const std::string& identity, const Capture& capture) {
  const std::lock_guard lock(mutex_);
  for (const Suppression& suppression : settings_.suppressions) {
    if (!matches_pattern(suppression.kernel, finding.kernel) ||
        suppression.cause.value_or(finding.cause) != finding.cause)
      continue;
    used_rules_.insert(suppression.place);
    return {.kind = Verdict::Kind::inconclusive, .doubt = Doubt::suppressed};
  }
  const auto earlier = findings_.find(finding_key(finding, "earlier"));
  const auto [entry, is_new] =
      findings_.try_emplace(finding_key(finding, identity),
                            earlier == findings_.end() ? records_.size() : earlier->second);
  if (is_new && earlier == findings_.end()) {
    finding.capture = save_locked(capture);
    entry->second = records_.size();
    const std::string text = finding_text(finding, settings_.out);
    add(std::move(finding));
    ++ledger_.findings;
    log_error(text);
  }
  return {.kind = Verdict::Kind::finding, .finding = entry->second};
}

std::string Results::save_locked(const Capture& capture) {
  if (!captures_) return {};
  SavedCapture saved = captures_->save(capture);
  if (saved.path.empty())
    note_locked("capture", saved.problem, true);
  else
    ++summary_.captures;
  return std::move(saved.path);
}

bool Results::save(const Capture& capture) {
  const std::lock_guard lock(mutex_);
  if (settings_.out.empty())
    note_locked("capture", "capture mode needs a folder; set CLSHADOW_OUT", true);
  return !save_locked(capture).empty();
}

void Results::note_locked(const std::string& topic, const std::string& text, bool is_error) {
  // Errors have few topics, and the summary refers to them.
  const bool is_surplus = !is_error && topics_.size() >= kMostNotes && !topics_.contains(topic);
  if (!topics_.insert(is_surplus ? "surplus notes" : topic).second) return;
  const std::string shown =
      is_surplus ? cat("there have been ", kMostNotes, " notes, so further warnings are left out")
                 : text;
  add(Note{summary_.origin, shown});
  (is_error ? log_error : log_warning)(shown);
}

void Results::note(const std::string& topic, const std::string& text, bool is_error) {
  const std::lock_guard lock(mutex_);
  note_locked(topic, text, is_error);
}

void Results::note_devices(const Device& primary, const Device* shadow) {
  const std::lock_guard lock(mutex_);
  add_label(summary_.origin.primary, primary.label());
  if (shadow) add_label(summary_.origin.shadow, shadow->label());
  if (shadow && shadow->same_driver_as(primary)) summary_.shadow_is_primary = true;
}

void Results::note_rule(const Rule& rule) {
  const std::lock_guard lock(mutex_);
  used_rules_.insert(rule.place);
}

void Results::note_slice(uint64_t groups, uint64_t covered) {
  const std::lock_guard lock(mutex_);
  summary_.sliced_groups += groups;
  summary_.sliced_groups_covered += covered;
}

void Results::note_audit(uint64_t groups, uint64_t covered) {
  const std::lock_guard lock(mutex_);
  summary_.audited += covered > 0 ? 1 : 0;
  summary_.audited_groups += groups;
  summary_.audited_groups_covered += covered;
}

Summary Results::finish(Skip remainder) {
  const std::lock_guard lock(mutex_);
  Summary summary = summary_;
  summary.matched = ledger_.matched;
  summary.diverged = ledger_.diverged;
  summary.inconclusive = ledger_.inconclusive;
  summary.findings = ledger_.findings;
  for (size_t i = 0; i < kSkipReasons; ++i) {
    const uint64_t count = ledger_.skipped.at(i);
    if (count > 0) summary.skipped[std::string(skip_text(static_cast<Skip>(i)).name)] = count;
  }
  const uint64_t concluded = summary.accounted_for();
  // Read last: the application's other threads may still be launching.
  summary.launches = std::max<uint64_t>(ledger_.launches, concluded);
  if (summary.launches > concluded)
    summary.skipped[std::string(skip_text(remainder).name)] += summary.launches - concluded;
  for (const Rule& rule : settings_.rules) summary.unused_rules.push_back(rule.place);
  for (const Suppression& suppression : settings_.suppressions)
    summary.unused_rules.push_back(suppression.place);
  std::erase_if(summary.unused_rules,
                [&](const std::string& place) { return used_rules_.contains(place); });

  std::string text = summary_text(summary);
  for (const Record& record : records_)
    if (const auto* finding = std::get_if<Finding>(&record))
      text += cat("\n  finding       ", cause_name(finding->cause), " in `", finding->kernel,
                  "`, first at launch ", finding->launch, ", seen in ",
                  counted(finding->repeats, "launch"));
  records_.emplace_back(summary);
  if (file_) check_written(file_->finish(records_));
  if (!settings_.quiet) log_info(text);
  return summary;
}

}  // namespace clshadow
