#pragma once

#include <string>

#include "shadow/compare/comparison.h"
#include "shadow/model/doubt.h"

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
  // They are few beside those that other orders of atomics changed, and where such orders reach. Or
  // the kernel has orders that no sample shows.
  bool may_be_a_rare_order = false;
  // Their valid variation was not measured. Without a doubt, they are wrong by their size alone.
  bool unmeasured = false;

  [[nodiscard]] bool agrees() const { return wrong.empty(); }
  [[nodiscard]] bool differs() const { return !wrong.empty() && doubt == Doubt::none; }
};

enum class Effort : uint8_t { full, brief };

}  // namespace clshadow
