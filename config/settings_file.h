#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/model/rule.h"

namespace clshadow {

// A TOML file as written: plain settings are still text.
struct SettingsFile {
  struct Entry {
    std::string key;
    // Nothing for a table.
    std::optional<std::string> value;
    std::string place;
  };

  std::vector<Entry> entries;
  std::vector<Rule> rules;
  std::vector<Suppression> suppressions;
  std::vector<std::string> errors;
};

SettingsFile read_settings_file(const std::string& path);

}  // namespace clshadow
