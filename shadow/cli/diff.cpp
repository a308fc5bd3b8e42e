#include <algorithm>

#include "shadow/capture/capture_file.h"
#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/judge/two_runs.h"
#include "shadow/model/text.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

struct SavedLaunch {
  fs::path file;
  std::string kernel;
};

// By the process's name, its place among those of that name, and the launch's number.
using LaunchKey = std::tuple<std::string, size_t, uint64_t>;
using SavedRun = std::map<LaunchKey, SavedLaunch>;

// Reads every file, so that a damaged one is refused before anything is said.
SavedRun read_run(const std::string& path, const Settings& settings) {
  std::map<std::tuple<std::string, std::string, uint32_t>, std::map<uint64_t, SavedLaunch>>
      processes;
  for (const fs::path& file : captures_under({path})) {
    const Capture capture = load_capture(file, settings);
    const auto& [pid, name, host] = capture.process;
    processes[{name, host, pid}].try_emplace(capture.launch.number,
                                             SavedLaunch{file, capture.launch.kernel});
  }
  if (processes.empty())
    throw WrongCall(cat(path, " holds no *", kCaptureExtension,
                        " file; record with `clshadow run --mode capture`"));
  SavedRun run;
  std::map<std::string, size_t> namesakes;
  for (auto& [process, launches] : processes) {
    // A program may have another name on the other machine.
    const std::string name = processes.size() == 1 ? "" : std::get<0>(process);
    const size_t place = namesakes[name]++;
    for (auto& [number, launch] : launches) run[{name, place, number}] = std::move(launch);
  }
  return run;
}

std::string launch_name(const Capture& capture) {
  return cat("launch ", capture.launch.number, " of ", capture.process.name, ", kernel `",
             capture.launch.kernel, '`');
}

std::string side_text(char letter, const Capture& capture, const SavedLaunch& saved) {
  return cat("  ", letter, "        ", capture.launch.primary->label(), "\n           ",
             saved.file.string(), '\n');
}

std::string differences_text(const PairVerdict& verdict) {
  constexpr size_t kMostShown = 4;
  std::string text;
  for (const BufferDifference& buffer : verdict.buffers) {
    text += cat("  differs  `", buffer.name, "` (argument ", buffer.arg, ", ", buffer.type,
                "): ", buffer.differing, " of ", counted(buffer.elements, "element"), '\n');
    for (size_t i = 0; i < std::min(buffer.first.size(), kMostShown); ++i)
      text += cat("             ", buffer.first[i].path, ": A ", buffer.first[i].primary, ", B ",
                  buffer.first[i].shadow, '\n');
  }
  return cat(text, "  ", verdict.remark, '\n');
}

// The launches that came before the end, or before the runs parted.
struct Progress {
  std::map<PairVerdict::Kind, uint64_t> counts;
  uint64_t unpaired = 0;
  std::vector<std::string> remarks;

  void remark(std::string text) {
    constexpr size_t kMostRemarks = 5;
    if (remarks.size() < kMostRemarks) remarks.push_back(std::move(text) + ".\n");
  }

  std::string text() {
    using Kind = PairVerdict::Kind;
    return cat(counts[Kind::same], " gave the same output, ", counts[Kind::valid_variation],
               " differed only as correct devices may, ", counts[Kind::other_inputs],
               " had other inputs, and ", unpaired, " had no counterpart.\n", join(remarks, ""));
  }
};

}  // namespace

int diff(const DiffOptions& options, const Flags& flags) {
  const Settings settings = valid_settings(flags).settings;
  const SavedRun a = read_run(options.a, settings);
  SavedRun b = read_run(options.b, settings);
  if (a.size() == 1 && b.size() == 1) b = {{a.begin()->first, b.begin()->second}};
  Drivers drivers(settings, Drivers::Launches::captured);
  Progress progress;
  for (const auto& [key, in_a] : a) {
    const auto in_b = b.extract(key);
    if (!in_b || in_b.mapped().kernel != in_a.kernel) {
      if (in_b)
        progress.remark(cat("Launch ", std::get<2>(key), " is of kernel `", in_a.kernel,
                            "` in A, and of `", in_b.mapped().kernel, "` in B"));
      progress.unpaired += in_b ? 2 : 1;
      continue;
    }
    const Capture first = load_capture(in_a.file, settings);
    const Capture second = load_capture(in_b.mapped().file, settings);
    const PairVerdict verdict =
        compare_runs(first, second, {drivers, settings, 2 * settings.diagnosis_time});
    if (verdict.kind == PairVerdict::Kind::parted) {
      print(printable(cat(
          "The runs part at ", launch_name(first), ": the inputs agree, and the outputs do not.\n",
          side_text('A', first, in_a), side_text('B', second, in_b.mapped()),
          differences_text(verdict), "Of the launches before it, ", progress.text())));
      return kFindings;
    }
    ++progress.counts[verdict.kind];
    if (verdict.kind == PairVerdict::Kind::other_inputs)
      progress.remark(cat("The inputs of ", launch_name(first), ", differ in ", verdict.remark));
  }
  progress.unpaired += b.size();
  print(printable(
      cat("No launch has the same inputs in both runs and other outputs.\nOf the launches, ",
          progress.text())));
  return kSuccess;
}

}  // namespace clshadow
