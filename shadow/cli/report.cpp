
#include <set>

#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/log.h"
#include "shadow/system/descriptor.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

using Format = std::string (*)(const Report&);

Format format_named(const std::string& name) {
  if (name == "text") return as_text;
  if (name == "html") return as_html;
  if (name == "junit") return as_junit;
  if (name == "sarif") return as_sarif;
  throw WrongCall(cat("--format: \"", name, "\" is not a format; use text, html, junit or sarif"));
}

std::vector<fs::path> results_files(const std::vector<std::string>& paths,
                                    std::vector<std::string>& gaps) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (access(path.c_str(), R_OK) != 0)
      throw WrongCall(cat("cannot read ", path, ": ", error_text()));
    const auto found =
        fs::is_directory(path) ? results_files_in(path) : std::vector{fs::path(path)};
    if (found.empty()) gaps.push_back(cat(path, " holds no *.jsonl results"));
    for (const fs::path& file : found)
      if (seen.insert(fs::weakly_canonical(file)).second) files.push_back(file);
  }
  if (files.empty()) throw WrongCall("there is nothing to report; name the `out` folder of a run");
  return files;
}

}  // namespace

int report(const ReportOptions& options) {
  const Format format = format_named(options.format);
  std::vector<std::string> empty_folders;
  Report merged = merge_results(results_files(options.paths, empty_folders));
  if (!merged.past_limits.empty())
    throw WrongCall(cat(merged.past_limits[0], "; leave that file out, or report on it in parts"));
  merged.gaps.insert(merged.gaps.end(), empty_folders.begin(), empty_folders.end());
  for (const std::string& gap : merged.gaps) log_warning(gap);
  merged.project = options.project;
  const std::string text = format(merged);
  if (options.file.empty() || options.file == "-") {
    print(text);
    return kSuccess;
  }
  const Descriptor file = open_to_replace(options.file);
  if (!file || !write_all(file.get(), text))
    throw WrongCall(cat("cannot write ", options.file, ": ", error_text()));
  return kSuccess;
}

}  // namespace clshadow
