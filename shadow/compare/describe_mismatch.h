#pragma once

#include <vector>

#include "shadow/compare/comparison.h"
#include "shadow/model/finding.h"

namespace clshadow {

ValueDifference describe_value(const View& view, const Value& value, const Memory& primary,
                               const Memory& shadow);
std::vector<BufferDifference> describe_mismatch(const Comparison& comparison,
                                                const Mismatch& mismatch, const Memory& primary,
                                                const Memory& shadow);

}  // namespace clshadow
