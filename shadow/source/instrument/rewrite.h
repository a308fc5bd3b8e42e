#pragma once

#include <functional>
#include <string>
#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct Edit {
  uint32_t offset = 0;
  uint32_t erase = 0;
  std::string text;
};

// The source with the edits made, and without the bodies of functions that the kernel does not
// reach. Lines keep their numbers unless an edit adds some.
std::string apply_edits(const Syntax& syntax, std::vector<Edit> edits);

// A node while it is being rewritten, after its children have been.
struct Rewriting {
  const Node& node;
  const Ancestors& above;
  std::vector<std::string> parts;
  std::string text;

  // The node's text again, for when `parts` have been changed.
  [[nodiscard]] std::string rejoined(const Syntax& syntax) const;
};

// Rewrites every node of a macro-free tree, from the leaves up. `change` returns a node's new text.
// Expressions that must be constant are left alone.
std::string rewrite(const Syntax& syntax, const std::function<std::string(Rewriting&)>& change);

// Whether the expression can be evaluated a second time.
bool is_repeatable(const Node& node);
// Whether the node's value is thrown away, because it stands as a statement.
bool is_statement(const Node& node, const Ancestors& above);

}  // namespace clshadow
