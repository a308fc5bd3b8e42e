#pragma once

#include <vector>

#include "shadow/system/environment.h"
#include "shadow/system/files.h"

namespace clshadow {

// Some libraries have a loader linked into them that knows nothing of layers, as LightGBM's does.

// Those that the program links or, if it is Python, that its packages have.
std::vector<fs::path> libraries_with_own_loader(const fs::path& program,
                                                const Environment& environment);

// Nothing can stand in front of a loader that is in the program itself.
bool has_own_loader(const fs::path& program);

bool is_python(const fs::path& program);
// The paths of the libraries that a program links.
std::vector<std::string> linked_libraries(const fs::path& program, const Environment& environment);
// The paths in lines such as "name => /path (0x...)" or "/path".
std::vector<std::string> paths_in(const std::string& listing);

}  // namespace clshadow
