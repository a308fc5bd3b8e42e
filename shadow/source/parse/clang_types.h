#pragma once

#include <clang-c/Index.h>

#include <map>
#include <string>
#include <vector>

#include "shadow/source/parse/syntax.h"

namespace clshadow {

std::string take_string(CXString text);
Place place_of(CXSourceLocation location);

// Turns libclang's types into ours, and collects their layouts.
class TypeReader {
 public:
  explicit TypeReader(std::vector<Layout>& layouts) : layouts_(layouts) {}

  TypeFacts facts_of(CXType type);

 private:
  uint32_t layout_of(CXType type);

  std::vector<Layout>& layouts_;
  std::map<const void*, TypeFacts> facts_;
  std::map<std::string, uint32_t> layout_by_name_;
};

}  // namespace clshadow
