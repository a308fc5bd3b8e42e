#include "shadow/source/parse/pointer_structs.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/parse/clang_unit.h"

namespace clshadow {
namespace {

// False if the parameter whose name is at `name_at` is not spelt out in a definition.
bool pass_as_bytes(std::string& source, size_t name_at) {
  size_t name_end = name_at;
  while (name_end < source.size() && is_identifier_char(source[name_end])) ++name_end;
  if (name_end == name_at) return false;
  const size_t type_at = source.find_last_of("(,/\n", name_at) + 1;
  const std::string name = source.substr(name_at, name_end - name_at);
  const std::string type(trim(std::string_view(source).substr(type_at, name_at - type_at)));
  // Behind this one, the list may already hold structs of ours.
  size_t open = source.find_first_of("{;", name_end);
  while (open != std::string::npos && source.compare(open, 12, "{ char bytes") == 0)
    open = source.find_first_of("{;", source.find('}', open));
  if (type.empty() || open == std::string::npos || source[open] != '{') return false;
  source.insert(open + 1,
                cat(' ', type, ' ', name, " = *(", type, "*)&", kPassedAsBytes, name, ';'));
  source.replace(type_at, name_end - type_at,
                 cat(" struct { char bytes[sizeof(", type, ")] __attribute__((aligned(__alignof__(",
                     type, ")))); } ", kPassedAsBytes, name));
  return true;
}

}  // namespace

Unit with_pointer_structs_as_bytes(Unit unit, const Device& device) {
  // clang stops after some errors, so there may be more.
  constexpr int kMostRounds = 16;
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<uint32_t> names = clang_unit(unit, device)->pointer_structs;
    std::ranges::sort(names, std::greater());
    const auto pass = [&](uint32_t name_at) { return pass_as_bytes(unit.source, name_at); };
    if (names.empty() || !std::ranges::all_of(names, pass)) break;
  }
  return unit;
}

}  // namespace clshadow
