#pragma once

#include <string_view>

#include "config/settings.h"
#include "shadow/model/launch.h"
#include "shadow/system/installation.h"

// What several commands need. Each throws with the cause and the remedy.
namespace clshadow {

// A misspelt variable is an error here, though the layer only warns of it.
LoadedSettings valid_settings(const Flags& flags);
fs::path installed(Component component);
void make_writable_folder(const fs::path& folder);
Capture load_capture(const fs::path& path, const Settings& settings);
// To standard output.
void print(std::string_view text);

}  // namespace clshadow
