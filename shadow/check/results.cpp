#include "shadow/check/results.h"

#include <algorithm>

#include "shadow/check/suppressions.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/report/process_results.h"
#include "shadow/report/project.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

constexpr size_t kMostNotes = 40;
constexpr size_t kMostOfOneCause = 100;
constexpr size_t kMostHostFaults = 1 << 14;

std::string finding_key(const Finding& finding, std::string_view identity) {
  // One call site may be given many kernels.
  return cat(finding.cause == Cause::refused_call ? "" : finding.kernel, '/',
             cause_name(finding.cause), '/', identity);
}

Finding finding_of(HostFault fault) {
  Finding finding{.kernel = std::move(fault.kernel),
                  .cause = fault.cause,
                  .in_host = true,
                  .headline = std::move(fault.headline),
                  .lines = std::move(fault.lines),
                  .excerpt = std::move(fault.excerpt),
                  .locations = std::move(fault.locations),
                  .calls = std::move(fault.calls),
                  .evidence = std::move(fault.evidence),
                  .fix = std::move(fault.fix)};
  if (!fault.launches.empty()) {
    finding.kernel = fault.launches.back().kernel;
    finding.launch = fault.launches.back().number;
    finding.range = fault.launches.back().range;
  }
  return finding;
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

void Results::note_repeats(size_t finding, uint64_t times) {
  if (times == 0) return;
  const bool is_first = counted_findings_.insert(finding).second;
  std::get<Finding>(records_[finding]).repeats += times - (is_first ? 1 : 0);
}

void Results::count(const std::string& kernel, uint64_t launch, const Conclusion& conclusion) {
  const std::lock_guard lock(mutex_);
  tally_.count(kernel, launch, conclusion);
  if (conclusion.kind == Verdict::Kind::finding) note_repeats(conclusion.finding, 1);
}

bool Results::is_suppressed(const Finding& finding) {
  const auto found = std::ranges::find_if(
      settings_.suppressions, [&](const Suppression& one) { return suppresses(one, finding); });
  if (found != settings_.suppressions.end()) used_rules_.insert(found->place);
  return found != settings_.suppressions.end();
}

size_t Results::add_unless_known(Finding finding, const std::string& identity,
                                 const Capture* capture) {
  const auto earlier = findings_.find(finding_key(finding, "earlier"));
  const auto [entry, is_new] =
      findings_.try_emplace(finding_key(finding, identity),
                            earlier == findings_.end() ? records_.size() : earlier->second);
  if (!is_new || earlier != findings_.end()) return entry->second;
  if (capture) finding.capture = save_locked(*capture);
  finding.silence = suppression_for(finding);
  Project(settings_.project).find_originals(finding);
  entry->second = records_.size();
  const bool warns = is_warning(finding.cause);
  const std::string text = finding_text(finding, settings_.out);
  add(std::move(finding));
  ++(warns ? ledger_.warnings : ledger_.findings);
  (warns ? log_warning : log_error)(text);
  return entry->second;
}

Conclusion Results::report(Finding finding, const std::string& identity, const Capture& capture) {
  const std::lock_guard lock(mutex_);
  finding.calls = symbols_.looked_up(std::move(finding.calls));
  if (is_suppressed(finding))
    return {.kind = Verdict::Kind::inconclusive, .doubt = Doubt::suppressed};
  return {.kind = Verdict::Kind::finding,
          .finding = add_unless_known(std::move(finding), identity, &capture)};
}

std::optional<size_t> Results::add_unless_suppressed(HostFault fault) {
  const std::string detail = std::move(fault.detail);
  Finding finding = finding_of(std::move(fault));
  finding.origin = summary_.origin;
  finding.calls = symbols_.looked_up(std::move(finding.calls));
  if (is_suppressed(finding)) return std::nullopt;
  const std::string identity = sites_of(finding.calls) + detail;
  std::vector<size_t> alike;
  for (size_t i = 0; i < records_.size(); ++i)
    if (const auto* old = std::get_if<Finding>(&records_[i]); old && old->cause == finding.cause)
      alike.push_back(i);
  if (alike.size() < kMostOfOneCause || findings_.contains(finding_key(finding, identity)))
    return add_unless_known(std::move(finding), identity, nullptr);
  const std::string cause(cause_name(finding.cause));
  note_locked(cause,
              cat(cause, " has been reported in ", kMostOfOneCause,
                  " places; any others count as repeats of the last"),
              false);
  return alike.back();
}

void Results::report(HostFault fault) {
  const std::lock_guard lock(mutex_);
  std::string key = cat(cause_name(fault.cause), sites_of(fault.calls), fault.detail, fault.kernel);
  const uint64_t times = fault.times;
  const bool blames = !fault.is_forecast && !is_warning(fault.cause);
  const std::vector<LaunchNote> launches = fault.launches;
  if (!launches.empty()) key += launches.back().kernel;
  if (host_faults_.size() >= kMostHostFaults) host_faults_.clear();
  const auto [known, is_new] = host_faults_.try_emplace(std::move(key));
  if (is_new) known->second = add_unless_suppressed(std::move(fault));
  const std::optional<size_t> finding = known->second;
  if (!finding) return;
  note_repeats(*finding, times);
  for (size_t i = 0; blames && i < launches.size(); ++i) tally_.blame(launches[i]);
}

std::optional<Symbols::Variable> Results::variable_at(const Frame& place) {
  const std::lock_guard lock(mutex_);
  return symbols_.variable_at(place);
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

void Results::note_own_driver() {
  const std::lock_guard lock(mutex_);
  ++summary_.on_own_driver;
}

void Results::note_engine_too() {
  const std::lock_guard lock(mutex_);
  ++summary_.on_engine_too;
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

void Results::note_launches(const std::string& kernel, uint64_t launches) {
  const std::lock_guard lock(mutex_);
  summary_.sampled[kernel].launches = launches;
}

void Results::note_skipped(const std::string& kernel, Skip reason, uint64_t first, uint64_t count) {
  const std::lock_guard lock(mutex_);
  tally_.note_unchecked(kernel, first, skipped(reason), count);
}

void Results::note_audit(uint64_t groups, uint64_t covered, bool found_fault) {
  const std::lock_guard lock(mutex_);
  summary_.audited += covered > 0 || found_fault ? 1 : 0;
  summary_.audited_groups += groups;
  summary_.audited_groups_covered += covered;
}

void Results::note_host(uint64_t commands, const std::set<HostGap>& gaps) {
  const std::lock_guard lock(mutex_);
  summary_.host_commands += commands;
  for (const HostGap gap : gaps) ++summary_.host_gaps[std::string(host_gap_name(gap))];
}

Summary Results::finish(Skip remainder) {
  const std::lock_guard lock(mutex_);
  Summary summary = with_counts(summary_, ledger_, remainder);
  summary.warnings_fail = settings_.warnings_fail;
  // The layer's last counts are a little old if the application was killed.
  for (auto& [kernel, sampling] : summary.sampled)
    sampling.launches = std::max(sampling.launches, summary.kernels[kernel]);
  for (const Rule& rule : settings_.rules) summary.unused_rules.push_back(rule.place);
  for (const Suppression& suppression : settings_.suppressions)
    summary.unused_rules.push_back(suppression.place);
  std::erase_if(summary.unused_rules,
                [&](const std::string& place) { return used_rules_.contains(place); });

  // A fault of the host's takes launches back, even before the layer has told of them.
  std::erase_if(summary.unchecked,
                [](const auto& entry) { return static_cast<int64_t>(entry.second.launches) <= 0; });
  for (auto& [key, unchecked] : summary.unchecked) {
    unchecked.origin = summary.origin;
    records_.emplace_back(unchecked);
  }

  std::string text = summary_text(summary);
  for (const Record& record : records_)
    if (const auto* finding = std::get_if<Finding>(&record))
      text += listing_row(*finding,
                          cat(finding->launch ? cat(", first at launch ", *finding->launch) : "",
                              ", seen in ", repeats_text(*finding)));
  records_.emplace_back(summary);
  if (file_) check_written(file_->finish(records_));
  if (!settings_.quiet) log_info(text);
  return summary;
}

}  // namespace clshadow
