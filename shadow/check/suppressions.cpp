#include "shadow/check/suppressions.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::array<std::string, 5> names_of(const Frame& frame) {
  return {frame.function, file_name(frame.file), file_name(frame.module), frame.file, frame.module};
}

// It means itself both as a pattern and in a TOML string.
bool is_plain_name(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return is_identifier_char(c) || contains(".-+:", {&c, 1});
  });
}

}  // namespace

bool suppresses(const Suppression& suppression, const Finding& finding) {
  if (!matches_pattern(suppression.kernel, finding.kernel) ||
      suppression.cause.value_or(finding.cause) != finding.cause)
    return false;
  for (const Call& call : finding.calls)
    for (const Frame& frame : call.stack)
      for (const std::string& name : names_of(frame))
        if (!name.empty() && matches_pattern(suppression.caller, name)) return true;
  return suppression.caller.empty();
}

std::string suppression_for(const Finding& finding) {
  std::string scope;
  if (!finding.kernel.empty()) {
    scope = cat("kernel = \"", finding.kernel, "\"\n");
  } else if (!finding.calls.empty() && !finding.calls.back().stack.empty()) {
    const auto names = names_of(finding.calls.back().stack[0]);
    if (const auto* name = std::ranges::find_if(names, is_plain_name); name != names.end())
      scope = cat("caller = \"", *name, "\"\n");
  }
  return cat("[[suppress]]\n", scope, "cause = \"", cause_name(finding.cause), "\"\n");
}

}  // namespace clshadow
