#include "shadow/source/parse/clang_unit.h"

#include <algorithm>
#include <atomic>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/source/parse/clang_setup.h"
#include "shadow/source/parse/clang_types.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/recent_results.h"

namespace clshadow {
namespace {

std::atomic<uint64_t>& parse_counter() {
  static std::atomic<uint64_t> count;
  return count;
}

void read_errors(ClangUnit& unit) {
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit.tree.get()); ++i) {
    const std::unique_ptr<void, void (*)(void*)> diagnostic(clang_getDiagnostic(unit.tree.get(), i),
                                                            clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic.get());
    const std::string text = take_string(clang_getDiagnosticSpelling(diagnostic.get()));
    if (unit.problem.empty()) unit.problem = cat(place_of(location).text(), ": ", text);
    if (text.ends_with("kernel parameters may not contain pointers"))
      unit.pointer_structs.push_back(source_offset(location));
  }
}

void index_functions(ClangUnit& unit, uint32_t source_size) {
  for (const CXCursor& cursor : children_of(clang_getTranslationUnitCursor(unit.tree.get()))) {
    if (cursor.kind != CXCursor_FunctionDecl || !is_in_source(cursor)) continue;
    std::string name = take_string(clang_getCursorSpelling(cursor));
    if (!clang_isCursorDefinition(cursor)) {
      unit.prototypes.emplace(std::move(name), cursor);
      continue;
    }
    ClangUnit::Function function{cursor, {}};
    for (const CXCursor& part : children_of(cursor)) {
      if (part.kind != CXCursor_CompoundStmt) continue;
      const CXSourceRange extent = clang_getCursorExtent(part);
      const uint32_t begin = std::min(source_offset(clang_getRangeStart(extent)), source_size);
      function.body = {begin,
                       std::clamp(source_offset(clang_getRangeEnd(extent)), begin, source_size)};
    }
    unit.definitions.emplace(std::move(name), function);
  }
}

std::shared_ptr<ClangUnit> parse_whole(const std::string& source,
                                       const std::vector<std::string>& arguments) {
  ++parse_counter();
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  const std::string name(kMainFile);
  CXUnsavedFile file{name.c_str(), source.data(), source.size()};

  auto unit = std::make_shared<ClangUnit>();
  unit->index.reset(clang_createIndex(0, 0));
  unit->tree.reset(clang_parseTranslationUnit(unit->index.get(), name.c_str(), pointers.data(),
                                              static_cast<int>(pointers.size()), &file, 1,
                                              CXTranslationUnit_None));
  if (unit->tree)
    read_errors(*unit);
  else
    unit->problem = "libclang failed";
  if (unit->problem.empty())
    index_functions(*unit, static_cast<uint32_t>(source.size()));
  else
    unit->tree.reset();
  return unit;
}

}  // namespace

std::shared_ptr<ClangUnit> clang_unit(const Unit& unit, const Device& device) {
  // Never destroyed: at exit, libclang's own state may be gone first.
  static auto& recent = *new RecentResults<std::shared_ptr<ClangUnit>>;
  const std::vector<std::string> arguments = clang_arguments(unit, device);
  return recent.get(digest_of(unit.source) + join(arguments, " "),
                    [&] { return parse_whole(unit.source, arguments); });
}

uint64_t units_parsed() { return parse_counter(); }

std::vector<CXCursor> children_of(CXCursor parent) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      parent,
      [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

uint32_t source_offset(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getExpansionLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

bool is_in_source(CXCursor cursor) {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return file && take_string(clang_getFileName(file)) == kMainFile;
}

}  // namespace clshadow
