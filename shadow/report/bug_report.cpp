#include "shadow/model/text.h"
#include "shadow/report/markup.h"
#include "shadow/report/reproducer.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

// Whatever came from the capture goes in such a block, where Markdown reads nothing into it.
std::string indented(std::string_view text) {
  return cat("    ", replace_all(plain_text(text), "\n", "\n    "), "\n\n");
}

std::string device_section(const TestCase& test) {
  const Launch& launch = test.capture.launch;
  const Device& device = *launch.primary;
  return cat("## Device\n\n",
             indented(cat("Device      ", device.name, "\nPlatform    ", device.platform,
                          "\nVersion     ", device.version, "\nDriver      ", device.driver_version,
                          "\nLibrary     ", device.library, "\nOptions     ",
                          launch.program->units[0].options, "\nOutcome     ",
                          describe(test.capture.outcome), "\nReference   ", test.shadow)));
}

std::string steps_section(const TestCase& test) {
  const Range& whole = test.capture.launch.range;
  return cat(
      "## To reproduce\n\n", indented("make\n./reproduce [part of a device's name]"),
      "It also builds with CMake, as on Windows. It exits 1 if the fault shows, 0 if it does not, "
      "and 2 if the test cannot run. It checks ",
      counted(test.expectation.count(), "value"),
      " against `expected.txt`; a crash or a hang counts as the fault too.\n\nThe launch is ",
      range_text(whole), '.',
      test.slice_prelude.empty()
          ? ""
          : cat(" The test runs ", counted(volume(test.range.groups()), "work-group"), " of it (",
                range_text(test.range),
                "), behind `slice.h`, which keeps the work-item functions as they were."),
      "\n\n");
}

std::string finding_section(const Finding& finding) {
  return cat("## Expected and actual\n\n",
             "The primary is the device above, and the shadow is the reference.\n\n",
             indented(facts_text(finding)));
}

}  // namespace

std::string bug_report(const TestCase& test) {
  std::string kernel = test.capture.launch.kernel;
  std::erase_if(kernel, [](char c) { return !is_identifier_char(c); });
  std::string text = cat("# ", test.finding ? cause_name(test.finding->cause) : "Test case",
                         ": OpenCL kernel `", kernel, "`\n\n");
  if (test.finding) text += cat(cause_meaning(test.finding->cause), "\n\n");
  if (!test.caveats.empty()) text += "## Read first\n\n";
  for (const std::string& caveat : test.caveats) text += indented(caveat);
  return cat(text, device_section(test), steps_section(test),
             test.finding ? finding_section(*test.finding) : "",
             "Written by clshadow " CLSHADOW_VERSION ".\n");
}

}  // namespace clshadow
