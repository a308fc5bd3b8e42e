#pragma once

#include "shadow/judge/judge.h"
#include "shadow/model/evidence.h"

namespace clshadow {

struct FirstLook {
  // What an inquiry starts from.
  Evidence evidence;
  // Why the valid variation could not be measured, if it could not.
  std::string obstacle;
};

// Judges a launch that has been replayed, and fills in `subject.wrong`.
FirstLook take_first_look(Subject& subject, const Runner& runner, Effort effort);

}  // namespace clshadow
