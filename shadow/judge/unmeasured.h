#pragma once

#include "shadow/judge/baseline.h"

namespace clshadow {

// Those of a view's `values` that no rounding could explain, to go by their size. If
// `order_may_matter`, no order of atomics could either.
Values wrong_in_any_case(const Baseline& baseline, const Memory& candidate, const View& view,
                         const Values& values, bool order_may_matter);

}  // namespace clshadow
