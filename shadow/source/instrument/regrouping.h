#pragma once

#include <map>
#include <string>

#include "shadow/source/instrument/rewrite.h"

namespace clshadow {

// Relaxed maths may add or multiply in any order. A chain is the terms or factors that a compiler
// can regroup: those of one expression, and of a loop that carries its result on. This writes the
// calls through which noise.cl follows each chain, and errs as far as any order could.
class Regrouping {
 public:
  // For an operator's node: passes each operand that is a term or a factor through its chain.
  void note_operands(Rewriting& at);
  // The text of the operation, which errs if it is the last of its expression.
  std::string result(const Rewriting& at, std::string text);
  // For mad and fma, whose arguments are in variables.
  std::string fused_result(const Rewriting& at, const std::string& text);
  // The variables of the chains since the last call, to put at the start of their function.
  std::string take_declarations();

 private:
  std::string state_of(const Node& last, const Ancestors& above, size_t depth);

  std::map<std::string, std::string> declarations_;
};

// The type in which an operator or a compound assignment computes.
const TypeFacts& operation_type(const Node& node);

}  // namespace clshadow
