#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/system/environment.h"
#include "shadow/system/files.h"

// Which ICD loader a program gets, and how to give it one that honours layers.
namespace clshadow {

inline constexpr const char* kLoaderName = "libOpenCL.so.1";

// The file that a shell would run for this name, or the file at this path.
std::optional<fs::path> find_program(const std::string& name);
// The program that runs a script; any other file itself.
fs::path interpreter_of(const fs::path& program);

// The loader that a program or library links, or that a Python interpreter's PyOpenCL bundles.
std::optional<std::string> loader_of(const fs::path& program, const Environment& environment);
// An installed loader that honours layers.
std::optional<fs::path> find_good_loader();

// Changes `environment` if the command would get a loader that ignores layers, and says so.
void ensure_good_loader(const std::vector<std::string>& command, bool always_preload,
                        Environment& environment);

}  // namespace clshadow
