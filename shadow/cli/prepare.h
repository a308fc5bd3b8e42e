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
// In an order that is the same on every machine, and with each file once.
std::vector<fs::path> captures_under(const std::vector<std::string>& paths);
// The files are by name. The first refuses if a kernel's source would be lost.
void require_unedited(const fs::path& folder, const std::map<std::string, std::string>& files);
void write_files(const fs::path& folder, const std::map<std::string, std::string>& files);
// To standard output.
void print(std::string_view text);

}  // namespace clshadow
