#include "shadow/source/analyse/tested_macros.h"

#include <algorithm>
#include <set>

#include "shadow/model/text.h"
#include "shadow/source/parse/source_lines.h"

namespace clshadow {
namespace {

bool is_compilers(std::string_view name) {
  return (name.starts_with("__") || name.starts_with("cl_") || name.starts_with("FP_FAST") ||
          name.starts_with("POCL_") || name.starts_with("INTEL_")) &&
         !mentions(
             "__cplusplus __OPENCL_VERSION__ __OPENCL_C_VERSION__ __has_attribute __has_builtin "
             "__has_include",
             name);
}

}  // namespace

std::vector<TestedMacro> tested_macros(std::string_view source) {
  std::vector<TestedMacro> macros;
  std::set<std::string_view> own;
  each_line(source, [&](const Place& place, std::string_view line) {
    if (!trim(line).starts_with('#')) return;
    const std::vector<std::string_view> words = identifiers_in(line.substr(0, line.find("//")));
    if (words.size() < 2) return;
    if (words[0] == "define" || words[0] == "undef") own.insert(words[1]);
    if (!mentions("if ifdef ifndef elif", words[0])) return;
    for (const std::string_view word : words) {
      if (!is_compilers(word)) continue;
      auto macro = std::ranges::find(macros, word, &TestedMacro::name);
      if (macro == macros.end()) macro = macros.insert(macro, {std::string(word), {}});
      macro->places.push_back(place);
    }
  });
  std::erase_if(macros, [&](const TestedMacro& macro) { return own.contains(macro.name); });
  return macros;
}

std::string flipped(const std::string& macro) {
  return cat("#ifdef ", macro, "\n#undef ", macro, "\n#else\n#define ", macro,
             macro.starts_with("cl_") ? " 1" : " 999", "\n#endif\n");
}

}  // namespace clshadow
