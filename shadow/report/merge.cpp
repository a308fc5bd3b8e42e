#include "shadow/report/merge.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/report/records.h"

namespace clshadow {
namespace {

// A kernel's fault is the same on any device and however it was built; a driver's is not.
std::string identity_of(const Finding& finding) {
  const std::string name = cat(finding.kernel, '/', cause_name(finding.cause), '/');
  std::string place = finding.options;
  if (!finding.lines.empty()) {
    const auto line = std::ranges::find(finding.excerpt, finding.lines[0], &SourceLine::number);
    place = cat(finding.lines[0], '/', line == finding.excerpt.end() ? "" : trim(line->text));
  }
  return finding.cause < Cause::miscompile
             ? name + place
             : cat(name, place, '/', finding.origin.primary, '/', finding.options);
}

void add_labels(std::string& labels, const std::string& more) {
  for (const std::string_view label : split(more, ';'))
    if (!contains(labels, trim(label))) labels += cat(labels.empty() ? "" : "; ", trim(label));
}

void add_counts(Summary& total, const Summary& one) {
  for (const auto count :
       {&Summary::launches, &Summary::matched, &Summary::diverged, &Summary::inconclusive,
        &Summary::partial, &Summary::suppressed, &Summary::captures, &Summary::sliced_groups,
        &Summary::sliced_groups_covered, &Summary::audited, &Summary::audited_groups,
        &Summary::audited_groups_covered})
    total.*count += one.*count;
  for (const auto counts : {&Summary::skipped, &Summary::inconclusive_reasons, &Summary::kernels})
    for (const auto& [name, count] : one.*counts) (total.*counts)[name] += count;
}

class Merger {
 public:
  void add_file(const fs::path& file) {
    const auto text = read_file(file);
    if (!text) return report_.gaps.push_back(cat(file.string(), ": ", error_text()));
    folder_ = file.has_parent_path() ? file.parent_path().string() : ".";
    in_process_.clear();
    has_summary_ = false;
    std::string damage;
    size_t number = 0;
    for (const std::string_view line : split(*text, '\n')) {
      ++number;
      try {
        if (auto record = trim(line).empty() ? std::nullopt : from_json_line(line))
          std::visit([this](const auto& one) { add(one); }, *record);
      } catch (const std::runtime_error& error) {
        if (damage.empty()) damage = cat(file.string(), ':', number, ": ", error.what());
      }
    }
    if (!damage.empty()) report_.gaps.push_back(damage);
    if (has_summary_) return;
    ++report_.processes;
    report_.gaps.push_back(cat(file.string(),
                               " has no summary: its checker was killed, or its "
                               "process is still running"));
  }

  Report finish() {
    report_.total.findings = report_.findings.size();
    return std::move(report_);
  }

 private:
  void add(const Finding& finding) {
    std::string identity = identity_of(finding);
    // What one checker told apart stays apart.
    if (const size_t earlier = in_process_[identity]++; earlier > 0) identity += cat('#', earlier);
    const auto [place, is_new] = places_.try_emplace(identity, report_.findings.size());
    if (is_new) return report_.findings.push_back({finding, folder_, 1, identity});
    MergedFinding& known = report_.findings[place->second];
    known.finding.repeats += finding.repeats;
    ++known.processes;
  }

  void add(const Note& note) {
    if (std::ranges::count(report_.notes, note.text) == 0) report_.notes.push_back(note.text);
  }

  void add(const Summary& summary) {
    Summary& total = report_.total;
    add_counts(total, summary);
    add_labels(total.origin.primary, summary.origin.primary);
    add_labels(total.origin.shadow, summary.origin.shadow);
    total.shadow_is_primary |= summary.shadow_is_primary;
    if (summaries_++ == 0) {
      total.mode = summary.mode;
      total.unused_rules = summary.unused_rules;
    }
    // A rule is unused only if no process used it.
    std::erase_if(total.unused_rules, [&](const std::string& place) {
      return std::ranges::count(summary.unused_rules, place) == 0;
    });
    ++report_.processes;
    has_summary_ = true;
    in_process_.clear();
  }

  Report report_;
  std::map<std::string, size_t> places_;
  uint64_t summaries_ = 0;
  // Of the file being read.
  std::string folder_;
  std::map<std::string, size_t> in_process_;
  bool has_summary_ = false;
};

}  // namespace

std::vector<fs::path> results_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == ".jsonl") files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

Report merge_results(const std::vector<fs::path>& files) {
  Merger merger;
  for (const fs::path& file : files) merger.add_file(file);
  return merger.finish();
}

uint64_t skipped_for(const Summary& summary, Skip reason) {
  const auto found = summary.skipped.find(std::string(skip_text(reason).name));
  return found == summary.skipped.end() ? 0 : found->second;
}

bool Report::is_complete() const {
  return gaps.empty() && lost_launches(total) == 0 && skipped_for(total, Skip::bad_setting) == 0 &&
         skipped_for(total, Skip::bad_capture) == 0;
}

uint64_t lost_launches(const Summary& summary) {
  // A shadow that was never there is the machine's lack. One that went missing is our failure.
  return skipped_for(summary, Skip::internal_error) + skipped_for(summary, Skip::checker_lost) +
         (summary.checked() > 0 ? skipped_for(summary, Skip::no_shadow) : 0);
}

}  // namespace clshadow
