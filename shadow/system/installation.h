#pragma once

#include <optional>

#include "shadow/system/files.h"

namespace clshadow {

enum class Component { layer, command, executor, engine, heap_helper, drop_in };

std::string file_name(Component component);
// Finds a part of clshadow from the file that this code is in: beside it in a build folder, or
// at its place under the same prefix.
std::optional<fs::path> locate(Component component);

}  // namespace clshadow
