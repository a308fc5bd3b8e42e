#include <algorithm>
#include <array>

#include "config/settings.h"
#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/system/environment.h"

namespace clshadow {
namespace {

constexpr std::array<std::string_view, 4> kModeNames{"full", "deep", "field", "capture"};

template <auto Member, auto Parse>
bool store(Settings& settings, std::string_view text) {
  auto value = Parse(text);
  if (value) settings.*Member = std::move(*value);
  return value.has_value();
}

std::optional<std::string> any_text(std::string_view text) { return std::string(text); }

// No shell has expanded a tilde in a file, or behind `--out=`.
std::optional<std::string> parse_folder(std::string_view text) {
  if (text != "~" && !text.starts_with("~/")) return std::string(text);
  const auto home = variable("HOME");
  return home ? std::optional(cat(*home, text.substr(1))) : std::nullopt;
}

std::optional<std::string> parse_simulator(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "auto" || word == "off") return word;
  return contains(text, "/") || contains(text, ".so") ? any_text(text) : std::nullopt;
}

std::optional<Mode> parse_mode(std::string_view text) {
  const auto* found = std::ranges::find(kModeNames, lower_case(text));
  if (found == kModeNames.end()) return std::nullopt;
  return static_cast<Mode>(found - kModeNames.begin());
}

std::optional<std::optional<int>> parse_exitcode(std::string_view text) {
  if (text.empty()) return std::optional<int>();
  const auto status = parse_count(text);
  if (!status || *status > 255) return std::nullopt;
  return static_cast<int>(*status);
}

std::optional<UnknownBinaries> parse_unknown_binaries(std::string_view text) {
  constexpr std::array<std::string_view, 4> kNames{"skip", "refuse", "rebuild", "auto"};
  const auto* found = std::ranges::find(kNames, lower_case(text));
  if (found == kNames.end()) return std::nullopt;
  return static_cast<UnknownBinaries>(found - kNames.begin());
}

std::optional<bool> parse_severity(std::string_view text) {
  const std::string word = lower_case(text);
  if (word != "warn" && word != "error") return std::nullopt;
  return word == "error";
}

std::optional<double> parse_budget(std::string_view text) {
  const auto share = parse_share(text);
  return share > 0.0 ? share : std::nullopt;
}

constexpr std::string_view kSize = "a size, such as 512M";
constexpr std::string_view kTime = "a time, such as 30s";
constexpr std::string_view kBudget = "a share above 0, such as 0.02 or 2%";
constexpr std::string_view kSwitch = "true or false";

constexpr auto kSpecs = std::to_array<SettingSpec>({
    {"mode", "full", "full, deep, field or capture",
     "full compares every launch. deep also audits each kernel for faults that its output hides. "
     "field samples within a budget. capture saves launches and replays nothing.",
     store<&Settings::mode, parse_mode>},
    {"out", "", "a folder",
     "Where results and captures go. Without it the layer writes to standard error only, and "
     "`clshadow run` uses clshadow-out.",
     store<&Settings::out, parse_folder>},
    {"project", "", "a folder",
     "Where to look for the files that kernels were read from. Without it, the Git repository "
     "round "
     "the working folder, or else that folder.",
     store<&Settings::project, parse_folder>},
    {"exitcode", "", "a number from 0 to 255",
     "The status that the bare layer gives a process that had findings and would have exited 0.",
     store<&Settings::exitcode, parse_exitcode>},
    {"min_checked", "0", "a share from 0 to 1",
     "The least share of launches that `run` and `replay` accept as checked. Capture mode ignores "
     "it.",
     store<&Settings::min_checked, parse_share>},
    {"shadow", "", "a name pattern or an ICD library",
     "The device that replays launches. Without it: PoCL, else another CPU device.",
     store<&Settings::shadow, any_text>},
    {"simulator", "auto", "auto, off or Oclgrind's ICD library",
     "An optional simulator, asked for a second opinion where the engine has none.",
     store<&Settings::simulator, parse_simulator>},
    {"kernels", "*", "name patterns, separated by commas", "The kernels to check or capture.",
     store<&Settings::kernels, any_text>},
    {"launches", "0-", "launch numbers, such as 0,10-20,100-",
     "The launches to check or capture. Each process counts from 0.",
     store<&Settings::launches, parse_launch_numbers>},
    {"unknown_binaries", "skip", "skip, auto, rebuild or refuse",
     "What to do about program binaries whose source is not known. rebuild makes an application's "
     "kernel cache miss once. auto, which `run` uses, does so for the well-known caches. refuse "
     "also fails the call.",
     store<&Settings::unknown_binaries, parse_unknown_binaries>},
    {"opencl_library", "", "a library",
     "What the drop-in library stands in front of. Without it, the one that the program would have "
     "loaded.",
     store<&Settings::opencl_library, any_text>},
    {"source_store_limit", "256M", kSize,
     "Disk for the sources of binaries that applications fetch. 0 stores none.",
     store<&Settings::source_store_limit, parse_size>},
    {"build_cache_limit", "1G", kSize,
     "Disk for the shadow's compiled kernels, enforced once an hour.",
     store<&Settings::build_cache_limit, parse_size>},
    {"memory_limit", "1G", kSize,
     "Memory for snapshots that wait to be checked. One larger launch is let through alone.",
     store<&Settings::memory_limit, parse_size>},
    {"pinned_limit", "256M", kSize,
     "How much host memory may be pinned, for a GPU to write snapshots to.",
     store<&Settings::pinned_limit, parse_size>},
    {"device_budget", "12%", kBudget, "The share of a GPU's memory that snapshots may wait in.",
     store<&Settings::device_budget, parse_budget>},
    {"capture_limit", "2G", kSize, "Disk for the captures under `out`.",
     store<&Settings::capture_limit, parse_size>},
    {"capture_last", "0", "a whole number",
     "Capture mode keeps only so many of each process's last launches. 0 keeps them all.",
     store<&Settings::capture_last, parse_count>},
    {"capture_size_limit", "4G", kSize, "The largest capture to open, once decompressed.",
     store<&Settings::capture_size_limit, parse_size>},
    {"timeout", "30s", kTime, "How long the shadow may take to build a kernel, and to run it.",
     store<&Settings::timeout, parse_duration>},
    {"diagnosis_time", "40s", kTime, "How long the experiments on one fault may take.",
     store<&Settings::diagnosis_time, parse_duration>},
    {"audit_time", "5min", kTime,
     "How long each audit may spend on groups besides the first, last and edge ones.",
     store<&Settings::audit_time, parse_duration>},
    {"reduce_time", "4min", kTime, "How long `reproduce --reduce` may try to cut a test down.",
     store<&Settings::reduce_time, parse_duration>},
    {"audit_launches", "1", "a whole number",
     "How many launches deep mode audits for each kernel, range and set of scalar arguments.",
     store<&Settings::audit_launches, parse_count>},
    {"budget", "2%", kBudget, "The share of the application's time that field mode may take.",
     store<&Settings::budget, parse_budget>},
    {"cpu_budget", "25%", kBudget,
     "The share of the time that field mode may keep the shadow busy.",
     store<&Settings::cpu_budget, parse_budget>},
    {"slice_above", "1s", kTime,
     "Field mode replays only a slice of a launch that takes the shadow longer than this.",
     store<&Settings::slice_above, parse_duration>},
    {"host_checks", "true", kSwitch, "Check the host's calls too, in full and deep mode.",
     store<&Settings::host_checks, parse_switch>},
    {"heap_helper", "true", kSwitch,
     "Let `run` preload the library that knows the sizes of the application's heap blocks.",
     store<&Settings::heap_helper, parse_switch>},
    {"leaks", "false", kSwitch, "Warn of OpenCL objects that the application never releases.",
     store<&Settings::leaks, parse_switch>},
    {"non_finite", "false", kSwitch,
     "Warn of each kernel's first launch that makes a NaN or an infinity from finite values.",
     store<&Settings::non_finite, parse_switch>},
    {"warnings", "warn", "warn or error", "With error, a warning fails a run as a finding does.",
     store<&Settings::warnings_fail, parse_severity>},
    {"confine", "true", kSwitch,
     "Deny the shadow, the engine and the simulator the network, and writes outside their cache.",
     store<&Settings::confine, parse_switch>},
    {"quiet", "false", kSwitch, "Leave the summary off standard error. Findings are still printed.",
     store<&Settings::quiet, parse_switch>},
});

}  // namespace

std::string_view mode_name(Mode mode) { return kModeNames.at(static_cast<size_t>(mode)); }

std::span<const SettingSpec> setting_specs() { return kSpecs; }

std::string SettingSpec::variable_name() const {
  std::string name = cat("CLSHADOW_", key);
  for (char& c : name)
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  return name;
}

std::string SettingSpec::flag_name() const {
  return "--" + replace_all(std::string(key), "_", "-");
}

}  // namespace clshadow
