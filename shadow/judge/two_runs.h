#pragma once

#include "shadow/model/finding.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// How one launch went in two recorded runs.
struct PairVerdict {
  enum class Kind : uint8_t { same, valid_variation, other_inputs, parted };
  Kind kind = Kind::same;
  // If they parted. The first run's values stand as the primary's, and the second's as the
  // shadow's.
  std::vector<BufferDifference> buffers;
  // What differs in the inputs, or which run the shadow sides with. It may be empty.
  std::string remark;
};

// The launches are of kernels with one name. Their programs and devices may differ.
PairVerdict compare_runs(Capture a, Capture b, const Runner& runner);

}  // namespace clshadow
