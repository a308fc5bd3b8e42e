#include "shadow/cli/settings_text.h"

#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

std::string padded(std::string_view text, size_t width) {
  return cat(text, std::string(width - std::min(text.size(), width - 1), ' '));
}

std::string as_comment(std::string_view text) {
  return cat("# ", replace_all(wrapped(text, 96), "\n", "\n# "), '\n');
}

}  // namespace

std::string settings_in_force(const LoadedSettings& loaded, std::string_view indent) {
  std::string text;
  for (const SettingSpec& spec : setting_specs()) {
    const auto& [value, source] = loaded.in_force.find(spec.key)->second;
    text += cat(indent, padded(spec.key, 20), padded(value.empty() ? "(unset)" : value, 12), source,
                '\n');
  }
  for (const Rule& rule : loaded.settings.rules)
    text += cat(indent, padded("[[rule]]", 20), padded(rule.kernel, 12), rule.place, '\n');
  for (const Suppression& entry : loaded.settings.suppressions)
    text += cat(indent, padded("[[suppress]]", 20), padded(entry.kernel, 12), entry.place, '\n');
  return printable(text);
}

std::string settings_as_markdown() {
  std::string text = "| Key | Value | Default | Meaning |\n| --- | --- | --- | --- |\n";
  for (const SettingSpec& spec : setting_specs())
    text += cat("| `", spec.key, "` | ", spec.form, " | ",
                spec.default_value.empty() ? "none" : cat('`', spec.default_value, '`'), " | ",
                spec.help, " |\n");
  return text;
}

std::string settings_as_toml() {
  std::string text = as_comment(
      "Settings for clshadow, with their defaults. Name this file with --config or "
      "CLSHADOW_CONFIG. A flag beats a variable, which beats the file.");
  for (const SettingSpec& spec : setting_specs()) {
    const std::string_view value = spec.default_value;
    const bool is_bare = value == "true" || value == "false" || parse_count(value);
    text += cat('\n', as_comment(cat(spec.help, " Takes ", spec.form, '.')), "# ", spec.key, " = ",
                is_bare ? std::string(value) : cat('"', value, '"'), '\n');
  }
  return text;
}

}  // namespace clshadow
