#pragma once

#include <string>
#include <string_view>
#include <vector>

// OpenCL C as nested pieces of text. It needs no compiler, so macros and directives are pieces too.
namespace clshadow {

struct Piece {
  size_t begin = 0;
  size_t end = 0;
  // Between its braces, if it has any.
  size_t inner_begin = 0;
  size_t inner_end = 0;
  bool is_directive = false;
};

// The directives, declarations and statements that lie inside `depth` pairs of braces, in order.
std::vector<Piece> pieces_at(std::string_view source, int depth);
std::string without_comments(std::string_view source);
// Without blank lines, spaces at the ends of lines, and #line directives.
std::string tidied(std::string_view source);

}  // namespace clshadow
