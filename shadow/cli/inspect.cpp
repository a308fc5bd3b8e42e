#include <set>

#include "shadow/arrays/npy.h"
#include "shadow/arrays/picture.h"
#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/launch_facts.h"
#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/replay/from_capture.h"
#include "shadow/report/log.h"
#include "shadow/report/reproducer.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

// Names that differ only in case are one file on some systems.
std::string file_stem(std::string name, std::set<std::string>& taken) {
  constexpr size_t kLongest = 120;
  name.resize(std::min(name.size(), kLongest));
  std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
  while (!taken.insert(lower_case(name)).second) name += '_';
  return name;
}

// Adds to each argument's facts the files that were written for it.
void export_launch(Subject subject, const fs::path& folder, const Runner& runner,
                   nlohmann::ordered_json& arguments) {
  const auto sources = source_files(*subject.launch().program);
  require_unedited(folder, sources);
  make_writable_folder(folder);
  write_files(folder, sources);
  std::optional<std::string> problem = replay_or_explain(subject, runner);
  if (!problem && !subject.shadow.outcome.completed())
    problem = "the shadow " + describe(subject.shadow.outcome);
  if (problem) log_warning(printable("the shadow's arrays are left out, because " + *problem));

  std::map<std::string, Memory> states{{"before", memory_before(subject.launch())}};
  if (subject.capture.outcome.completed()) states["primary"] = subject.primary_memory();
  if (!problem) states["shadow"] = subject.shadow_memory();
  const Memory& newest = states.rbegin()->second;
  std::set<std::string> taken;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (subject.launch().arguments[i].kind != Argument::Kind::memory) continue;
    const View& view = view_of(subject, i);
    const std::string stem = file_stem(arguments[i]["name"], taken);
    for (const auto& [state, memory] : states) {
      std::map<std::string, std::string> files;
      files[cat(stem, '.', state, ".npy")] = npy_of(view, memory);
      if (view.image) files[cat(stem, '.', state, ".png")] = png_of(view, memory, newest);
      write_files(folder, files);
      for (const auto& [name, content] : files) arguments[i]["files"].push_back(name);
    }
  }
  log_info(printable(cat("wrote the source and the memory of ", counted(taken.size(), "argument"),
                         " to ", folder.string())));
}

}  // namespace

int inspect(const InspectOptions& options, const Flags& flags) {
  const Settings settings = valid_settings(flags).settings;
  const Capture capture = load_capture(options.capture, settings);
  Drivers drivers(settings, Drivers::Launches::captured);
  const Runner runner(drivers, settings, settings.diagnosis_time);
  const Subject subject = subject_of(capture, runner);
  nlohmann::ordered_json facts = launch_facts(subject);
  if (!options.folder.empty()) export_launch(subject, options.folder, runner, facts["arguments"]);
  print(options.json ? facts.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + '\n'
                     : launch_facts_text(facts, capture.launch.range));
  return kSuccess;
}

}  // namespace clshadow
