#pragma once

#include "shadow/capture/fields.h"

namespace clshadow {

// Asks the engine's preprocessor which of a unit's headers it includes, and where.

// One way in which a compiler might see the unit.
struct CompilerView {
  // Its source is text to read first, and its options are standard ones.
  Unit prelude;
  std::string extensions;
};

struct SpliceJob {
  static constexpr uint8_t kTag = 23;
  Unit unit;
  // The first is the likeliest. The others matter only where it passes over an #include.
  std::vector<CompilerView> views;
};

struct SplicedSource {
  static constexpr uint8_t kTag = 24;
  // With each header that some view includes in place of its directive, between #line directives.
  std::string source;
};

void fields(auto& visit, CompilerView& v) { visit(v.prelude, v.extensions); }
void fields(auto& visit, SpliceJob& v) { visit(v.unit, v.views); }
void fields(auto& visit, SplicedSource& v) { visit(v.source); }

}  // namespace clshadow
