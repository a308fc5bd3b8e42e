#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

class Suite {
 public:
  // `result` is the element that says what went wrong, if anything did.
  void add(std::string_view group, std::string_view name, const std::string& result = "",
           std::string_view message = "", std::string_view detail = "") {
    ++tests_;
    ++counts_[result];
    std::string content;
    if (!result.empty())
      content = element(result, escaped(detail), cat("message=\"", escaped(message), '"'));
    else if (!detail.empty())
      content = element("system-out", escaped(detail));
    cases_ += cat(
        element("testcase", content, cat("classname=\"", group, "\" name=\"", escaped(name), '"')),
        '\n');
  }

  std::string document(std::string_view output) {
    const std::string counts = cat(R"(name="clshadow" tests=")", tests_, "\" failures=\"",
                                   counts_["failure"], "\" errors=\"", counts_["error"], '"');
    const std::string suite =
        element("testsuite", cat('\n', cases_, element("system-out", escaped(output)), '\n'),
                cat(counts, " skipped=\"", counts_["skipped"], '"'));
    return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n",
               element("testsuites", cat('\n', suite, '\n'), counts), '\n');
  }

 private:
  std::string cases_;
  uint64_t tests_ = 0;
  std::map<std::string, uint64_t> counts_;
};

}  // namespace

std::string as_junit(const Report& report) {
  constexpr std::string_view kKernels = "clshadow.kernels";
  constexpr std::string_view kHost = "clshadow.host";
  constexpr std::string_view kRun = "clshadow.run";
  Suite suite;
  std::map<std::string, uint64_t> faults;
  for (const MergedFinding& merged : report.findings) {
    const Finding& finding = merged.finding;
    const bool fails = report.fails_for(finding);
    const bool is_of_kernel = !is_warning(finding.cause) && !finding.kernel.empty();
    const std::string name = is_of_kernel
                                 ? finding.kernel
                                 : cat(cause_name(finding.cause), " in ", subject_text(finding));
    const uint64_t number = ++faults[name];
    suite.add(is_of_kernel ? kKernels : kHost, number == 1 ? name : cat(name, " (", number, ')'),
              fails ? "failure" : "", cat(cause_name(finding.cause), ": ", finding.headline),
              finding_text(finding, merged.folder));
  }
  for (const auto& [kernel, checked] : report.total.kernels)
    if (!faults.contains(kernel))
      suite.add(kKernels, kernel, checked > 0 ? "" : "skipped", "no launch of it was checked");

  // A run that checked nothing must not look like one that passed.
  if (!report.is_complete())
    suite.add(kRun, "complete", "error", "some launches have no result", overview_text(report));
  else if (!report.did_work())
    suite.add(kRun, "checked", "error", "no launch was checked", overview_text(report));
  return suite.document(overview_text(report));
}

}  // namespace clshadow
