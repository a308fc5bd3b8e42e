#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shadow/model/rule.h"
#include "shadow/system/clock.h"

namespace clshadow {

enum class Mode : uint8_t { full, deep, field, capture };
std::string_view mode_name(Mode mode);

enum class UnknownBinaries : uint8_t { skip, refuse, rebuild, automatic };

struct LaunchNumbers {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
};

// The defaults and meanings are in the table in settings_table.cpp.
struct Settings {
  Mode mode{};
  std::string out;
  std::string project;
  std::optional<int> exitcode;
  double min_checked = 0;
  std::string shadow;
  std::string simulator;
  std::string kernels;
  std::vector<LaunchNumbers> launches;
  UnknownBinaries unknown_binaries{};
  std::string opencl_library;
  uint64_t source_store_limit = 0;
  uint64_t build_cache_limit = 0;
  uint64_t memory_limit = 0;
  uint64_t pinned_limit = 0;
  double device_budget = 0;
  uint64_t capture_limit = 0;
  uint64_t capture_last = 0;
  uint64_t capture_size_limit = 0;
  Seconds timeout{};
  Seconds diagnosis_time{};
  Seconds audit_time{};
  Seconds reduce_time{};
  uint64_t audit_launches = 0;
  double budget = 0;
  double cpu_budget = 0;
  Seconds slice_above{};
  bool host_checks = false;
  bool heap_helper = false;
  bool leaks = false;
  bool non_finite = false;
  bool warnings_fail = false;
  bool confine = false;
  bool quiet = false;

  std::vector<Rule> rules;
  std::vector<Suppression> suppressions;

  [[nodiscard]] bool checks_host() const {
    return host_checks && (mode == Mode::full || mode == Mode::deep);
  }
  [[nodiscard]] bool selects_every_launch() const {
    return launches.size() == 1 && launches[0].first == 0 && launches[0].last == UINT64_MAX;
  }
  [[nodiscard]] bool selects_launch(uint64_t number) const {
    return std::ranges::any_of(launches, [&](const LaunchNumbers& span) {
      return number >= span.first && number <= span.last;
    });
  }
};

struct SettingSpec {
  std::string_view key;
  std::string_view default_value;
  // What a value looks like, for help and error messages.
  std::string_view form;
  std::string_view help;
  // False if the text is not such a value.
  bool (*parse)(Settings& settings, std::string_view text);

  [[nodiscard]] std::string variable_name() const;
  [[nodiscard]] std::string flag_name() const;
};

std::span<const SettingSpec> setting_specs();

struct SettingInForce {
  std::string value;
  // "default", a variable, a flag, or "file:line".
  std::string source;
};

struct LoadedSettings {
  Settings settings;
  std::map<std::string, SettingInForce, std::less<>> in_force;
  // Each names the place, the cause and the remedy. With errors, nothing should be checked.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

// Flags by key; the key "config" names the file.
using Flags = std::map<std::string, std::string>;

// The defaults, then the file that CLSHADOW_CONFIG names, then variables, then flags.
LoadedSettings load_settings(const Flags& flags = {});

}  // namespace clshadow
