#include <algorithm>

#include "config/file_limits.h"
#include "config/settings.h"
#include "config/settings_file.h"
#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/system/environment.h"

namespace clshadow {
namespace {

constexpr const char* kConfigVariable = "CLSHADOW_CONFIG";

void apply_setting(LoadedSettings& loaded, const SettingSpec& spec, std::string_view text,
                   const std::string& source) {
  const std::string value(trim(text));
  if (spec.parse(loaded.settings, value))
    loaded.in_force[std::string(spec.key)] = {value, source};
  else
    loaded.errors.push_back(cat(source, ": \"", abridged(value), "\" is not a value for `",
                                spec.key, "`; use ", spec.form));
}

void apply_file(LoadedSettings& loaded, const std::string& path) {
  SettingsFile file = read_settings_file(path);
  loaded.errors = std::move(file.errors);
  loaded.settings.rules = std::move(file.rules);
  loaded.settings.suppressions = std::move(file.suppressions);
  std::vector<std::string> keys{"rule", "suppress"};
  for (const SettingSpec& spec : setting_specs()) keys.emplace_back(spec.key);
  for (const auto& entry : file.entries) {
    const auto spec = std::ranges::find(setting_specs(), entry.key, &SettingSpec::key);
    if (spec != setting_specs().end() && entry.value)
      apply_setting(loaded, *spec, *entry.value, entry.place);
    else if (spec != setting_specs().end())
      loaded.errors.push_back(cat(entry.place, ": `", entry.key, "` is not a table; write ",
                                  entry.key, " = and ", spec->form));
    else if (loaded.errors.size() >= kMostSettingsErrors)
      loaded.errors.emplace_back();  // only to be counted: finding the nearest name is slow
    else
      loaded.errors.push_back(cat(entry.place, ": unknown setting `", abridged(entry.key),
                                  "`; did you mean `", nearest(entry.key, keys), "`?"));
  }
  if (loaded.errors.size() <= kMostSettingsErrors) return;
  const size_t more = loaded.errors.size() - kMostSettingsErrors;
  loaded.errors.resize(kMostSettingsErrors);
  loaded.errors.push_back(cat(path, " has ", counted(more, "more error")));
}

void apply_variables(LoadedSettings& loaded) {
  std::vector<std::string> names{kConfigVariable};
  for (const SettingSpec& spec : setting_specs()) {
    const std::string& name = names.emplace_back(spec.variable_name());
    if (const auto value = variable(name.c_str())) apply_setting(loaded, spec, *value, name);
  }
  for (const auto& [name, value] : current_environment())
    if (lower_case(name).starts_with("clshadow_") && std::ranges::find(names, name) == names.end())
      loaded.warnings.push_back(
          cat(name, " is not a setting; did you mean ", nearest(name, names), '?'));
}

}  // namespace

LoadedSettings load_settings(const Flags& flags) {
  LoadedSettings loaded;
  for (const SettingSpec& spec : setting_specs())
    apply_setting(loaded, spec, spec.default_value, "default");
  const auto file_flag = flags.find("config");
  if (const auto path = file_flag != flags.end() ? file_flag->second : variable(kConfigVariable))
    apply_file(loaded, *path);
  apply_variables(loaded);
  for (const SettingSpec& spec : setting_specs())
    if (const auto flag = flags.find(std::string(spec.key)); flag != flags.end())
      apply_setting(loaded, spec, flag->second, spec.flag_name());
  return loaded;
}

}  // namespace clshadow
