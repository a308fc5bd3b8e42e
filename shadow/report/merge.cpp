#include "shadow/report/merge.h"

#include <algorithm>
#include <cerrno>
#include <set>

#include "shadow/model/text.h"
#include "shadow/report/records.h"

namespace clshadow {
namespace {

// A process writes kilobytes. These keep a stray file from taking all of the memory or the time.
constexpr uint64_t kLargestResultsFile = uint64_t{256} << 20;
constexpr size_t kLongestRecord = size_t{16} << 20;
constexpr size_t kMostReported = 100'000;
constexpr size_t kMostDamagedLines = 100;

// A kernel's fault is the same on any device and however it was built; a driver's is not.
std::string identity_of(const Finding& finding) {
  const std::string name = cat(finding.kernel, '/', cause_name(finding.cause), '/');
  if (finding.in_host) return name + sites_of(finding.calls);
  std::string place = finding.options;
  if (!finding.lines.empty()) {
    const auto line = std::ranges::find(finding.excerpt, finding.lines[0], &SourceLine::number);
    place = cat(finding.lines[0], '/', line == finding.excerpt.end() ? "" : trim(line->text));
  } else if (!finding.locations.empty()) {
    const Location& first = finding.locations[0];
    place = cat(file_name(first.file), ':', first.line, '/', trim(first.text));
  }
  return finding.cause < Cause::miscompile
             ? name + place
             : cat(name, place, '/', finding.origin.primary, '/', finding.options);
}

void add_labels(std::string& labels, const std::string& more) {
  for (const std::string_view label : split(more, ';')) add_label(labels, trim(label));
}

void add_counts(Summary& total, const Summary& one) {
  for (const auto count :
       {&Summary::launches, &Summary::matched, &Summary::diverged, &Summary::inconclusive,
        &Summary::partial, &Summary::suppressed, &Summary::captures, &Summary::sliced_groups,
        &Summary::sliced_groups_covered, &Summary::on_own_driver, &Summary::on_engine_too,
        &Summary::audited, &Summary::audited_groups, &Summary::audited_groups_covered,
        &Summary::host_commands})
    total.*count += one.*count;
  for (const auto counts :
       {&Summary::skipped, &Summary::inconclusive_reasons, &Summary::kernels, &Summary::host_gaps})
    for (const auto& [name, count] : one.*counts) (total.*counts)[name] += count;
  for (const auto& [kernel, sampling] : one.sampled) {
    total.sampled[kernel].launches += sampling.launches;
    total.sampled[kernel].whole += sampling.whole;
  }
}

class Merger {
 public:
  void add_file(const fs::path& file) {
    const auto text = read_file(file, kLargestResultsFile);
    if (!text && errno == EFBIG)
      return refuse(cat(file.string(), " is larger than the limit of ", kLargestResultsFile >> 20,
                        " MiB for one results file"));
    if (!text) return report_.gaps.push_back(cat(file.string(), ": ", error_text()));
    file_ = file;
    in_process_.clear();
    has_summary_ = false;
    if (!add_lines(*text) || has_summary_) return;
    ++report_.processes;
    report_.gaps.push_back(cat(file.string(),
                               " has no summary: its process may still be running, its checker "
                               "may have been killed, or the file is not whole"));
  }

  Report finish() {
    const auto warnings = std::ranges::stable_partition(
        report_.findings, [](const MergedFinding& one) { return !is_warning(one.finding.cause); });
    report_.total.warnings = warnings.size();
    report_.total.findings = report_.findings.size() - warnings.size();
    return std::move(report_);
  }

 private:
  void refuse(const std::string& why) {
    report_.gaps.push_back(why);
    report_.past_limits.push_back(why);
  }

  // Why no more can be taken from this line on, if that is so.
  [[nodiscard]] std::optional<std::string> limit_met_by(std::string_view line) const {
    if (line.size() > kLongestRecord)
      return cat("the line is longer than the limit of ", kLongestRecord >> 20,
                 " MiB for one record");
    if (report_.findings.size() + report_.notes.size() > kMostReported)
      return cat("there are more than the limit of ", kMostReported,
                 " different findings and notes for one report");
    return std::nullopt;
  }

  // False if it gave up before the end.
  bool add_lines(std::string_view text) {
    size_t damaged = 0;
    for (size_t number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      const auto place = [&] { return cat(file_.string(), ':', number, ": "); };
      if (const auto limit = limit_met_by(line)) {
        refuse(place() + *limit);
        return false;
      }
      try {
        if (auto record = trim(line).empty() ? std::nullopt : from_json_line(line))
          std::visit([this](const auto& one) { add(one); }, *record);
      } catch (const std::runtime_error& error) {
        if (++damaged == 1) report_.gaps.push_back(place() + error.what());
        if (damaged < kMostDamagedLines) continue;
        report_.gaps.push_back(
            cat(place(), damaged, " lines were damaged, so the rest is not read"));
        return false;
      }
    }
    return true;
  }

  void add(const Finding& finding) {
    has_summary_ = false;
    std::string identity = identity_of(finding);
    // What one checker told apart stays apart.
    if (const size_t earlier = in_process_[identity]++; earlier > 0) identity += cat('#', earlier);
    const auto [place, is_new] = places_.try_emplace(identity, report_.findings.size());
    const std::string folder = file_.has_parent_path() ? file_.parent_path().string() : ".";
    if (is_new) return report_.findings.push_back({finding, folder, 1, identity, file_});
    MergedFinding& known = report_.findings[place->second];
    known.finding.repeats += finding.repeats;
    ++known.processes;
  }

  void add(const Note& note) {
    if (notes_.insert(note.text).second) report_.notes.push_back(note.text);
  }

  void add(const Unchecked& unchecked) { add_unchecked(report_.total.unchecked, unchecked); }

  void add(const Summary& summary) {
    Summary& total = report_.total;
    add_counts(total, summary);
    add_labels(total.origin.primary, summary.origin.primary);
    add_labels(total.origin.shadow, summary.origin.shadow);
    total.warnings_fail |= summary.warnings_fail;
    total.shadow_is_primary |= summary.shadow_is_primary;
    if (summaries_++ == 0) {
      total.mode = summary.mode;
      total.unused_rules = summary.unused_rules;
    }
    // A rule is unused only if no process used it.
    const std::set<std::string> unused(summary.unused_rules.begin(), summary.unused_rules.end());
    std::erase_if(total.unused_rules,
                  [&](const std::string& place) { return !unused.contains(place); });
    // Otherwise such a file would pass for a clean run.
    if (summary.diverged > 0 && in_process_.empty())
      report_.gaps.push_back(cat(file_.string(), " counts diverged launches but holds no finding"));
    ++report_.processes;
    has_summary_ = true;
    in_process_.clear();
  }

  Report report_;
  std::map<std::string, size_t> places_;
  std::set<std::string> notes_;
  uint64_t summaries_ = 0;
  // Of the file being read.
  fs::path file_;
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
