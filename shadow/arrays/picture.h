#pragma once

#include "shadow/compare/comparison.h"
#include "shadow/model/finding.h"

namespace clshadow {

// An image's view as a PNG file, with any layers one below the other. Normalised channels and
// floats from 0 to 1 span the brightness; others are scaled to the values in `scale_by`.
std::string png_of(const View& view, const Memory& memory, const Memory& scale_by);

// Small versions for a report. The difference shows every wrong pixel, however small they get.
Pictures pictures_of(const View& view, const Values& wrong, const Memory& primary,
                     const Memory& shadow);

}  // namespace clshadow
