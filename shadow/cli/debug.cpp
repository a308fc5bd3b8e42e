// `replay --debug`: the launch on PoCL, in an executor that gdb starts.

#include <cstdlib>

#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/cli/supervise.h"
#include "shadow/diagnose/investigate.h"
#include "shadow/diagnose/make_finding.h"
#include "shadow/diagnose/non_finite.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/replay/from_capture.h"
#include "shadow/report/log.h"
#include "shadow/report/text_view.h"
#include "shadow/source/instrument/breakpoint.h"
#include "shadow/source/parse/source_lines.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

struct TemporaryFolder {
  TemporaryFolder() {
    const auto made = make_unique_folder(fs::temp_directory_path() / "clshadow-debug-");
    if (!made) throw WrongCall(cat("cannot make a temporary folder: ", error_text()));
    path = *made;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

// The main text and each header as a file again, with every line at its own number.
std::map<std::string, std::string> files_for_listing(const Syntax& syntax) {
  constexpr uint32_t kLastLine = 1 << 22;
  std::map<std::string, std::map<uint32_t, std::string_view>> lines;
  each_line(syntax.source, [&](const Place& place, std::string_view text) {
    const std::string name =
        place.header.empty() ? std::string(kMainFile) : file_name(place.header);
    if (place.line > 0 && place.line < kLastLine && !name.empty() && !name.starts_with('.'))
      lines[name][place.line] = text;
  });
  std::map<std::string, std::string> files;
  for (const auto& [name, by_number] : lines) {
    uint32_t next = 1;
    for (const auto& [number, text] : by_number)
      files[name] += cat(std::string(number - std::exchange(next, number + 1), '\n'), text, '\n');
  }
  return files;
}

Breakpoint breakpoint_for(const Subject& subject, const Runner& runner) {
  const Diagnosis diagnosis = investigate(observe(subject, runner, Effort::full), runner);
  const Verdict verdict = reach_verdict(diagnosis.evidence);
  const Range& range = subject.launch().range;
  Finding finding;
  if (verdict.kind == Verdict::Kind::finding)
    finding = make_finding(diagnosis.subject, diagnosis.evidence, verdict);
  else if (const auto values = non_finite_written_by(subject))
    finding = trace_non_finite(subject, *values, runner).value_or(Finding());
  const Triple item = finding.work_item.value_or(range.offset);
  const Location first = finding.locations.empty() ? Location() : finding.locations[0];
  Breakpoint breakpoint = with_breakpoint(*subject.model->syntax(), {first.line, first.file}, item);
  log_info(printable(cat(finding.launch ? cat(cause_name(finding.cause), ": ", finding.headline)
                                        : "the launch has no finding",
                         "\n  gdb stops at ", breakpoint.place.text(),
                         " in the work-item with global id ", coordinates(item, range.dimensions),
                         finding.work_item ? "" : ", which is the launch's first",
                         "\n  The kernel runs on the shadow, so the values are the shadow's.")));
  return breakpoint;
}

}  // namespace

int debug(const ReplayOptions& options, const Flags& flags) {
  const Settings settings = valid_settings(flags).settings;
  if (options.paths.size() != 1 || fs::is_directory(options.paths[0]))
    throw WrongCall("--debug takes one capture file");
  const Capture capture = load_capture(options.paths[0], settings);
  Drivers drivers(settings, Drivers::Launches::captured);
  const Runner runner(drivers, settings, settings.diagnosis_time + settings.timeout);
  Subject subject = subject_of(capture, runner);
  if (const auto problem = replay_or_explain(subject, runner)) throw std::runtime_error(*problem);
  if (!drivers.open(subject.reference.driver)->device()->is_pocl())
    throw WrongCall("--debug needs PoCL as the shadow, and a kernel that PoCL can run");
  if (!subject.model->syntax())
    throw WrongCall("--debug needs the kernel's source: " + subject.model->problem());
  Breakpoint breakpoint = breakpoint_for(subject, runner);
  drivers.stop_all();
  breakpoint.unit.options += " -g -cl-opt-disable";

  const TemporaryFolder folder;
  const fs::path sources = folder.path / "source";
  make_writable_folder(sources);
  write_files(sources, files_for_listing(*subject.model->syntax()));
  LoneJob job{subject.reference.driver.device, {subject.with(program_of(breakpoint.unit))}};
  if (settings.confine) job.device.confine_to = folder.path;
  write_files(folder.path, {{"job", encode(job)}});
  Environment environment = current_environment();
  for (const auto& [name, value] : subject.reference.driver.environment) environment.erase(name);
  for (const char* name : {"POCL_CACHE_DIR", "TMPDIR"}) environment[name] = folder.path;
  // One thread, so that no other work-item moves meanwhile.
  environment["POCL_DEVICES"] = "basic";
  environment["POCL_WORK_GROUP_METHOD"] = "loops";
  environment["POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES"] = "1";
  return supervise({"gdb", "--quiet", "-iex", "set print thread-events off", "-iex",
                    "set print inferior-events off", "-iex", "set debuginfod enabled off", "-iex",
                    "set print elements 16", "--directory", sources, "-ex", "run", "--args",
                    installed(Component::executor), folder.path / "job"},
                   environment);
}

}  // namespace clshadow
