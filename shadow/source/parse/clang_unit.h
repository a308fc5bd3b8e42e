#pragma once

#include <clang-c/Index.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "shadow/model/launch.h"

namespace clshadow {

// A whole unit as libclang parsed it, with an index from which each kernel takes what it reaches.
struct ClangUnit {
  struct Function {
    CXCursor cursor;
    // Offsets into the source.
    std::pair<uint32_t, uint32_t> body;
  };

  std::unique_ptr<void, void (*)(void*)> index{nullptr, clang_disposeIndex};
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> tree{
      nullptr, clang_disposeTranslationUnit};
  // The first error. The index is then empty.
  std::string problem;
  // Where the names are of the struct parameters that it refused for holding pointers.
  std::vector<uint32_t> pointer_structs;
  // By name, which overloads share.
  std::multimap<std::string, Function> definitions;
  std::multimap<std::string, CXCursor> prototypes;
  // libclang's tree is for one thread at a time.
  std::mutex in_use;
};

// Parses the unit, unless that was done a short while ago.
std::shared_ptr<ClangUnit> clang_unit(const Unit& unit, const Device& device);

std::vector<CXCursor> children_of(CXCursor parent);
uint32_t source_offset(CXSourceLocation location);
bool is_in_source(CXCursor cursor);

}  // namespace clshadow
