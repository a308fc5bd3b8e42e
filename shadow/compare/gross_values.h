#pragma once

#include "shadow/compare/comparison.h"

// For when no valid runs can be had: tells by size alone which differences cannot be rounding.
namespace clshadow {

// The median magnitude of the view's numbers, zeros aside; 0 if it has none.
double typical_size(const View& view, std::string_view bytes, bool of_floats);

// Those of `differing` that are too far off to be rounding. A float may be off by `residue` in any
// case, as where large inputs cancel. A few among many that are close do not count, since rounding
// can send a value down another path.
Values gross_values(const View& view, const Values& differing, std::string_view candidate,
                    std::string_view reference, double residue = 0);

// The same for memory whose type is not known, under the likely type that leaves the fewest.
Values gross_untyped_values(const View& view, const Values& differing, std::string_view candidate,
                            std::string_view reference);

}  // namespace clshadow
