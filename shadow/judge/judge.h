#pragma once

#include <string>

#include "shadow/model/doubt.h"
#include "shadow/replay/subject.h"

namespace clshadow {

struct Judgement {
  // The values that nothing valid explains.
  Mismatch wrong;
  // Set if they may be valid all the same.
  Doubt doubt = Doubt::none;
  // What kept the variation from being measured.
  std::string obstacle;
  // How many valid variations were tried.
  int samples = 0;
  // They are few beside those that other orders of atomics changed, and where such orders reach.
  bool may_be_a_rare_order = false;

  [[nodiscard]] bool agrees() const { return wrong.empty(); }
  [[nodiscard]] bool differs() const { return !wrong.empty() && doubt == Doubt::none; }
};

enum class Effort : uint8_t { full, brief };

// Whether `candidate` is a result that a correct device could give, the shadow's being one. It
// measures how far each value moves on the shadow under what OpenCL permits, if it has to.
Judgement judge(const Subject& subject, const Memory& candidate, const Runner& runner,
                Effort effort = Effort::full);

}  // namespace clshadow
