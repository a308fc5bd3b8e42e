#pragma once

#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/system/files.h"

namespace clshadow {

// The clang program that came with the libclang in use; empty if there is none.
fs::path clang_program();
// The folder with clang's OpenCL headers; empty if there is none.
fs::path clang_header_folder();
// Arguments under which clang sees a portable unit as `device` does.
std::vector<std::string> clang_arguments(const Unit& unit, const Device& device);

}  // namespace clshadow
