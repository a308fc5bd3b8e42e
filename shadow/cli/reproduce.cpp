#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/report/shell_word.h"
#include "shadow/reproduce/test_case.h"

namespace clshadow {
namespace {

// A Makefile of the user's own must not be overwritten.
void require_unused(const fs::path& folder) {
  std::error_code ignored;
  if (fs::is_directory(folder, ignored) && !fs::is_empty(folder, ignored) &&
      !(fs::exists(folder / "reproduce.c", ignored) && fs::exists(folder / "launch.h", ignored)))
    throw WrongCall(cat(folder.string(), " holds other files; name a new or empty folder"));
}

}  // namespace

int reproduce(const ReproduceOptions& options, const Flags& flags) {
  const Settings settings = valid_settings(flags).settings;
  const Capture capture = load_capture(options.capture, settings);
  const fs::path folder = options.folder;
  require_unused(folder);
  make_writable_folder(folder);

  const TestCase test = make_test_case(capture, settings, options.whole);
  const auto files = reproducer_files(test);
  for (const auto& [name, content] : files)
    if (name.ends_with(".cl") && read_file(folder / name).value_or(content) != content)
      throw WrongCall(cat((folder / name).string(),
                          " has been edited, or is another kernel's; name a new or empty folder"));
  for (const auto& [name, content] : files)
    if (!write_file_atomically(folder / name, content))
      throw std::runtime_error(cat("cannot write ", (folder / name).string(), ": ", error_text()));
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
