#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/loaders.h"
#include "shadow/cli/prepare.h"
#include "shadow/cli/run_folder.h"
#include "shadow/cli/supervise.h"
#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/log.h"
#include "shadow/report/shell_word.h"

namespace clshadow {
namespace {

constexpr const char* kDefaultOut = "clshadow-out";

// Ours goes first, because ocl-icd leaves children only the first of the list.
std::string layers_with_ours() {
  const fs::path ours = installed(Component::layer);
  if (contains(ours.string(), ":"))
    throw std::runtime_error(cat("OPENCL_LAYERS cannot name ", ours.string(),
                                 "; install clshadow under a path without a colon"));
  std::string layers = ours;
  const std::string others = variable("OPENCL_LAYERS").value_or("");
  for (const std::string_view other : split(others, ':'))
    if (!other.empty() && fs::path(other).filename() != ours.filename()) layers += cat(':', other);
  return layers;
}

// Paths are made absolute, because the application may move to another folder.
Environment layer_environment(const LoadedSettings& loaded, const Flags& flags,
                              const fs::path& out) {
  Environment environment = current_environment();
  for (const SettingSpec& spec : setting_specs()) {
    const std::string& value = loaded.in_force.find(spec.key)->second.value;
    std::error_code ignored;
    const bool is_driver = (spec.key == "shadow" || spec.key == "simulator") &&
                           (contains(value, "/") || value.ends_with(".icd"));
    if (is_driver && fs::is_regular_file(value, ignored))
      environment[spec.variable_name()] = fs::absolute(value);
    else if (flags.contains(std::string(spec.key)))  // An empty variable would count as unset.
      environment[spec.variable_name()] = value.empty() ? " " : value;
  }
  if (const auto file = flags.contains("config") ? flags.at("config") : variable("CLSHADOW_CONFIG"))
    environment["CLSHADOW_CONFIG"] = fs::absolute(*file);
  if (loaded.in_force.at("unknown_binaries").source == "default")
    environment["CLSHADOW_UNKNOWN_BINARIES"] = "auto";
  environment["CLSHADOW_OUT"] = out;
  environment["CLSHADOW_QUIET"] = "true";
  environment["OPENCL_LAYERS"] = layers_with_ours();
  return environment;
}

void preload_heap_helper(Environment& environment) {
  const auto helper = locate(Component::heap_helper);
  // LD_PRELOAD has no way to quote. The summary says if the helper was not there.
  if (!helper || helper->string().find_first_of(": $") != std::string::npos) return;
  put_first(environment, "LD_PRELOAD", *helper);
  // AddressSanitizer wants to come first, lest it miss allocations. The helper passes on all.
  put_first(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace

int run(const RunOptions& options, const Flags& flags) {
  const LoadedSettings loaded = valid_settings(flags);
  const Settings& settings = loaded.settings;
  if (settings.mode != Mode::capture) installed(Component::executor);
  const std::string out = settings.out.empty() ? kDefaultOut : settings.out;
  RunFolder folder(fs::absolute(out));
  Environment environment = layer_environment(loaded, flags, folder.path());
  ensure_good_loader(options.command, options.preload_loader, environment);
  if (settings.checks_host() && settings.heap_helper) preload_heap_helper(environment);

  const int application_status = supervise(options.command, environment);
  const Report merged = merge_results(folder.collect());
  // Test runners such as pytest and ctest hide what a passing test has printed.
  const std::string hint = merged.total.findings + merged.total.warnings == 0
                               ? ""
                               : cat("\n  in full       clshadow report ", shell_word(out));
  if (!settings.quiet) log_info(cat(overview_text(merged), hint, "\n  results       ", out));
  if (merged.processes == 0 && application_status == 0)
    log_warning(
        "no process left results. Unless an error above says why, none made an OpenCL context "
        "under the layer; if one should have, try `clshadow doctor APP`, or --preload-loader");
  const int status = status_of(merged.total, merged.gaps.empty(), settings);
  return application_status != 0 && status != kWrongCall ? application_status : status;
}

}  // namespace clshadow
