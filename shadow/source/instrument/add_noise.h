#pragma once

#include "shadow/model/launch.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct NoiseOptions {
  // The looser bounds of -cl-unsafe-math-optimizations apply.
  bool relaxed = false;
};

// The kernel with each floating-point operation erring as the control block says, and with its
// work-items in the order that it says.
Unit add_noise(const Syntax& expanded, const NoiseOptions& options);

}  // namespace clshadow
