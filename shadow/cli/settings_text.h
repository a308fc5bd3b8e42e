#pragma once

#include <string>

#include "config/settings.h"

namespace clshadow {

// Each setting with its value and where that came from, one a line.
std::string settings_in_force(const LoadedSettings& loaded, std::string_view indent);
std::string settings_as_markdown();
// A settings file with every default commented out.
std::string settings_as_toml();

}  // namespace clshadow
