#pragma once

#include "shadow/diagnose/evidence.h"
#include "shadow/replay/subject.h"

// The experiments on the drivers, for a kernel in which no fault was found.
namespace clshadow {

struct Consultation {
  SecondOpinion opinion;
  // The wrong values for which no independent run sides with the primary.
  Mismatch still_wrong;
  // A way of replaying that sides with the primary on all of them.
  std::optional<Reference> better_reference;
};

// `engine` is the engine's run of the launch, if there was one.
Consultation ask_second_opinion(const Subject& subject, const EngineReport& engine,
                                const Runner& runner);

// The quickest of those opinions alone: whether it has the primary's values wherever they differ.
bool engine_clears_primary(const Subject& subject, const Runner& runner);

Repetition repeat_on_primary(const Subject& subject, const Runner& runner);

// If the devices still differ in turns, the other two are about that run.
struct Turns {
  InTurns result;
  SecondOpinion opinion;
  Repetition repetition;
};
Turns take_turns(const Subject& subject, const Runner& runner);

}  // namespace clshadow
