// Turns each macro that the source tests, and that a compiler may define, the other way.

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/diagnose/observe.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/source/analyse/tested_macros.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

bool is_vendors(std::string_view macro) {
  const std::string name = lower_case(macro);
  if (name.starts_with("cl_"))
    return !name.starts_with("cl_khr") && !name.starts_with("cl_version") &&
           !name.starts_with("cl_clang");
  return std::ranges::any_of(std::array{"__nv", "__cuda", "amd", "intel", "apple", "pocl", "mesa",
                                        "__gpu", "__cpu", "__gfx", "__spir"},
                             [&](const char* vendor) { return contains(name, vendor); });
}

}  // namespace

KernelResult vary_vendor_macros(const Subject& subject, const Runner& runner) {
  constexpr size_t kMostMacros = 8;
  const Syntax* syntax = subject.model->syntax();
  if (!syntax) return {};
  std::vector<TestedMacro> macros = tested_macros(syntax->source);
  // Other macros matter only if they account for a difference that there is.
  if (!subject.differs())
    std::erase_if(macros, [](const TestedMacro& macro) { return !is_vendors(macro.name); });
  std::ranges::stable_partition(macros, is_vendors, &TestedMacro::name);
  macros.resize(std::min(macros.size(), kMostMacros));
  for (const TestedMacro& macro : macros) {
    const RunResult other = runner.on_shadow(
        subject, subject.with(with_prelude(*subject.reference.program, flipped(macro.name))));
    if (!other.outcome.completed()) continue;
    const bool explains = shows_fault(subject, other);
    if (!explains && (subject.differs() || !judge(subject, other.outcome.after, runner).differs()))
      continue;
    return {
        {{Cause::device_dependent,
          cat("the output depends on whether the compiler defines `", macro.name, "`, which ",
              macro.places[0].text(), " tests",
              explains ? "; with it the other way, the shadow gives the application's result" : ""),
          "Make every branch give the same result, or let the host choose with a -D option.",
          macro.places}}};
  }
  return {};
}

}  // namespace clshadow
