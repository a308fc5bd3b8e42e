#pragma once

#include <optional>
#include <string>

#include "shadow/model/launch.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct Parsed {
  std::optional<Syntax> syntax;
  // The first error. A tree with errors has wrong sizes and offsets, so none is returned.
  std::string problem;
};

// Reads a portable unit as `device` would, as far as its extensions go.
Parsed parse_kernel(const Unit& unit, const std::string& kernel, const Device& device);

// How many times this process has run libclang over a whole unit. The kernels of a unit share a
// run.
uint64_t units_parsed();

// The unit with every macro expanded, so that each operation has text of its own to rewrite.
std::optional<Unit> expand_macros(const Unit& unit, const Device& device);

}  // namespace clshadow
