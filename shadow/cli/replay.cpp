
#include <algorithm>

#include "config/values.h"
#include "shadow/capture/capture_file.h"
#include "shadow/check/checker.h"
#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/cli/rerun.h"
#include "shadow/model/text.h"
#include "shadow/report/log.h"
#include "shadow/system/child_process.h"
#include "shadow/system/this_process.h"

namespace clshadow {
namespace {

// Shard N is also shard 0, so that job arrays may count from either end.
std::vector<fs::path> shard_of(const std::vector<fs::path>& files, const std::string& shard) {
  const auto parts = split(shard, '/');
  const auto index = parts.size() == 2 ? parse_count(parts[0]) : std::nullopt;
  const auto count = parts.size() == 2 ? parse_count(parts[1]) : std::nullopt;
  if (!index || !count || *count == 0 || *index > *count)
    throw WrongCall(cat("--shard: \"", shard, "\" is not a shard; use I/N, such as 2/4"));
  std::vector<fs::path> taken;
  for (size_t i = 0; i < files.size(); ++i)
    if ((i + 1) % *count == *index % *count) taken.push_back(files[i]);
  return taken;
}

}  // namespace

int replay(const ReplayOptions& options, const Flags& flags) {
  Settings settings = valid_settings(flags).settings;
  // The settings that saved the captures may still be in force.
  if (settings.mode != Mode::deep) settings.mode = Mode::full;
  installed(Component::executor);
  survive_failed_writes();
  const std::vector<fs::path> all = captures_under(options.paths);
  const std::vector<fs::path> files = shard_of(all, options.shard);
  if (all.empty())
    log_warning(cat("there is no *", kCaptureExtension, " file to replay"));
  else if (files.empty())
    log_warning(cat("shard ", options.shard, " gets none of the ", counted(all.size(), "capture")));
  if (!settings.out.empty()) make_writable_folder(settings.out);
  std::optional<Rerun> rerun;
  if (!options.device.empty() || !options.source.empty()) rerun.emplace(options, settings);

  Ledger ledger{};
  Results results(
      settings, ledger, this_process("replay"),
      static_cast<uint64_t>(std::chrono::system_clock::now().time_since_epoch().count()));
  // With --device, the user has named the driver, and not the capture.
  Checker checker(settings, results,
                  options.device.empty() ? Drivers::Launches::captured : Drivers::Launches::live);
  bool all_read = true;
  for (const fs::path& file : files) {
    try {
      Capture capture = load_capture(file, settings);
      const bool selected = matches_pattern(settings.kernels, capture.launch.kernel) &&
                            settings.selects_launch(capture.launch.number);
      if (selected) checker.prepare(capture);
      if (selected && rerun) rerun->apply(capture);
      ++ledger.launches;
      if (selected)
        checker.check(capture);
      else
        ledger.skip(Skip::not_selected);
    } catch (const WrongCall& error) {
      log_error(error.what());
      all_read = false;
      ++ledger.launches;
      ledger.skip(Skip::bad_capture);
    }
  }
  checker.finish();
  const Summary summary = results.finish(Skip::internal_error);
  return all_read ? status_of(summary, true, settings) : kWrongCall;
}

}  // namespace clshadow
