#include <atomic>

#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/report/shell_word.h"
#include "shadow/report/text_view.h"
#include "shadow/reproduce/reduce.h"
#include "shadow/reproduce/test_case.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

// A Makefile of the user's own must not be overwritten.
void require_unused(const fs::path& folder) {
  std::error_code ignored;
  if (fs::is_directory(folder, ignored) && !fs::is_empty(folder, ignored) &&
      !(fs::exists(folder / "reproduce.c", ignored) && fs::exists(folder / "launch.h", ignored)))
    throw WrongCall(cat(folder.string(), " holds other files; name a new or empty folder"));
}

std::atomic<bool>& interrupted() {
  static std::atomic<bool> flag = false;
  return flag;
}

// The first interrupt ends the search. A second ends the command, which leaves the earlier test.
void catch_one_interrupt() {
  call_on_first_interrupt([](int /*number*/) { interrupted() = true; });
}

TestCase replace_by_reduced(TestCase test, const std::map<std::string, std::string>& written,
                            const fs::path& folder, const Settings& settings) {
  const size_t lines = line_count(*test.capture.launch.program);
  catch_one_interrupt();
  log_info(cat("reducing ", counted(lines, "line"), "; an interrupt keeps the best result so far"));
  const Reduction reduction = reduce(test.capture, settings, [] { return interrupted().load(); });
  if (!reduction.capture) {
    log_warning("the test is not reduced, because " + printable(reduction.remark));
    return test;
  }
  if (!reduction.remark.empty())
    log_warning(cat("reducing stopped early, because ", reduction.remark));
  TestCase reduced = make_test_case(*reduction.capture, settings, false);
  if (!reduced.finding || (test.finding && test.finding->cause != reduced.finding->cause) ||
      (reduced.expectation.count() == 0 && test.expectation.count() > 0)) {
    log_warning("the test is not reduced, because the smaller launch got another diagnosis");
    return test;
  }
  auto files = reproducer_files(reduced);
  write_files(folder, files);
  for (const auto& [name, content] : written)
    if (!files.contains(name)) fs::remove(folder / name);
  log_info(cat("reduced the source from ", lines, " to ",
               counted(line_count(*reduced.capture.launch.program), "line")));
  return reduced;
}

}  // namespace

int reproduce(const ReproduceOptions& options, const Flags& flags) {
  const Settings settings = valid_settings(flags).settings;
  const Capture capture = load_capture(options.capture, settings);
  const fs::path folder = options.folder;
  require_unused(folder);
  make_writable_folder(folder);

  TestCase test = make_test_case(capture, settings, options.whole);
  const auto files = reproducer_files(test);
  require_unedited(folder, files);
  write_files(folder, files);
  if (options.reduce) test = replace_by_reduced(std::move(test), files, folder, settings);
  for (const std::string& caveat : test.caveats) log_warning(caveat);
  const Range& whole = test.capture.launch.range;
  log_info(
      cat("wrote a test of kernel `", capture.launch.kernel, "` that checks ",
          counted(test.expectation.count(), "value"), " in ",
          test.slice_prelude.empty() ? "the whole launch"
          : whole.local_size == LocalSize::unknown
              ? cat(volume(test.range.global), " of ", volume(whole.global), " work-items")
              : cat(volume(test.range.groups()), " of ", volume(whole.groups()), " work-groups"),
          "\n  run it        make -C ", shell_word(options.folder), " && ",
          shell_word((folder / "reproduce").string()), "\n  report        ",
          (folder / "REPORT.md").string(),
          "\n  note          the folder holds the application's source and data"));
  return kSuccess;
}

}  // namespace clshadow
