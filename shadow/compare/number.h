#pragma once

#include <string>

#include "shadow/model/element_type.h"

namespace clshadow {

// Holds every 64-bit integer and every double exactly.
using Number = long double;

Number number_at(const char* bytes, const Slot& slot);
// The gap between neighbouring values of the type, near `magnitude`. It is 1 for integers.
Number unit_in_last_place(Number magnitude, Scalar scalar);
Number smallest_normal(Scalar scalar);
// The shortest text that tells the value from its neighbours.
std::string number_text(Number number, Scalar scalar);

}  // namespace clshadow
