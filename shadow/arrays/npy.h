#pragma once

#include "shadow/compare/view.h"

namespace clshadow {

// A view as a file that `numpy.load` opens. Vectors' lanes and pixels' channels are its last axis,
// and a struct's fields keep their names. Padding is left out.
std::string npy_of(const View& view, const Memory& memory);

}  // namespace clshadow
