#pragma once

#include "shadow/check/results.h"

namespace clshadow {

// For a verdict that is no finding.
inline Conclusion conclusion_of(const Verdict& verdict) {
  return {verdict.kind, verdict.doubt, verdict.skip, 0, verdict.is_partial};
}

}  // namespace clshadow
