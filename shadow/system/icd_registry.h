#pragma once

#include <string>
#include <vector>

namespace clshadow {

// The ICD libraries that a loader would open in this environment, as dlopen takes them.
std::vector<std::string> visible_icd_libraries();
// Those and every other registered on the system, whatever the environment hides.
std::vector<std::string> installed_icd_libraries();
// The library that an .icd file names.
std::string icd_library_in(const std::string& icd_file);

}  // namespace clshadow
