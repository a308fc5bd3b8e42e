#include "shadow/replay/headers.h"

#include <map>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/source/analyse/tested_macros.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// No query tells which macros a compiler defines, and a replay may be on any driver.
std::vector<CompilerView> compiler_views(const Unit& unit, const Device& primary) {
  constexpr size_t kMostFlipped = 24;
  Unit whole{unit.source, unit.options};
  for (const Header& header : unit.headers) whole.source += cat('\n', header.text);
  std::vector<CompilerView> views;
  for (const DefaultVersion version : {DefaultVersion::usual, DefaultVersion::newest}) {
    for (const bool keeps_quotes : {false, true}) {
      const auto portable = portable_program({.units = {whole}}, primary, version, {keeps_quotes});
      const Unit prelude = prelude_of(portable->units[0]);
      if (std::ranges::none_of(views, [&](const CompilerView& view) {
            return encode(view.prelude) == encode(prelude);
          }))
        views.push_back({prelude, primary.extensions});
    }
  }
  std::vector<TestedMacro> macros = tested_macros(whole.source);
  macros.resize(std::min(macros.size(), kMostFlipped));
  for (const TestedMacro& macro : macros) {
    CompilerView view = views[0];
    view.prelude.source += flipped(macro.name);
    views.push_back(std::move(view));
  }
  return views;
}

}  // namespace

void splice_headers(Launch& launch, Engine& engine, Seconds limit) {
  const auto is_spliced = [](const Unit& unit) { return unit.folder.empty(); };
  if (std::ranges::all_of(launch.program->units, is_spliced)) return;
  static std::map<std::string, std::shared_ptr<const Program>> known;
  constexpr size_t kMostKnown = 1024;
  if (known.size() == kMostKnown) known.clear();
  auto& spliced = known[launch.program->digest + launch.primary->name];
  if (!spliced) {
    Program program = *launch.program;
    for (Unit& unit : program.units)
      if (!is_spliced(unit))
        unit = {engine.splice({unit, compiler_views(unit, *launch.primary)}, limit)
                    .value_or(unit.source),
                unit.options};
    spliced = seal(std::move(program));
  }
  launch.program = spliced;
}

}  // namespace clshadow
