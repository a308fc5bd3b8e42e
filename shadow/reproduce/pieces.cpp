#include "shadow/reproduce/pieces.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

size_t end_of_line(std::string_view text, size_t at) {
  for (; at < text.size() && text[at] != '\n'; ++at)
    if (text[at] == '\\') at += text.substr(at + 1, 2) == "\r\n" ? 2 : 1;
  return std::min(at, text.size());
}

// Past the comment or the literal that starts here, or else past one character.
size_t after_token(std::string_view text, size_t at) {
  if (text.substr(at, 2) == "//") return end_of_line(text, at);
  if (text.substr(at, 2) == "/*") return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  if (text[at] != '"' && text[at] != '\'') return at + 1;
  const char quote = text[at++];
  for (; at < text.size() && text[at] != quote && text[at] != '\n'; ++at)
    if (text[at] == '\\') ++at;
  return std::min(at + 1, text.size());
}

bool is_comment(std::string_view text, size_t at) {
  return text.substr(at, 2) == "//" || text.substr(at, 2) == "/*";
}

// The braces of a type or an initialiser do not end their declaration.
bool goes_on_after_braces(std::string_view head) {
  head = trim(head);
  return head.ends_with('=') || mentions(head, "typedef") || head == "do" ||
         (!head.ends_with(')') &&
          (mentions(head, "struct") || mentions(head, "union") || mentions(head, "enum")));
}

Piece piece_from(std::string_view text, size_t begin) {
  Piece piece{.begin = begin, .end = begin, .is_directive = text[begin] == '#'};
  if (piece.is_directive) {
    piece.end = end_of_line(text, begin);
    return piece;
  }
  int depth = 0;
  for (size_t& at = piece.end; at < text.size();) {
    const char c = text[at];
    at = c == '#' ? end_of_line(text, at) : after_token(text, at);
    if (c == '{' && depth == 0) piece.inner_begin = piece.inner_end = at;
    depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
    if (depth > 0) continue;
    if (c == '}' && piece.inner_begin > 0) piece.inner_end = at - 1;
    if (c == ';' || depth < 0 ||
        (c == '}' && !goes_on_after_braces(text.substr(begin, piece.inner_begin - 1 - begin))))
      break;
  }
  return piece;
}

void add_pieces(std::string_view text, size_t at, int depth, std::vector<Piece>& pieces) {
  while ((at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos) {
    if (is_comment(text, at)) {
      at = after_token(text, at);
      continue;
    }
    const Piece piece = piece_from(text, at);
    if (depth == 0)
      pieces.push_back(piece);
    else if (piece.inner_end > piece.inner_begin)
      add_pieces(text.substr(0, piece.inner_end), piece.inner_begin, depth - 1, pieces);
    at = piece.end;
  }
}

}  // namespace

std::vector<Piece> pieces_at(std::string_view source, int depth) {
  std::vector<Piece> pieces;
  add_pieces(source, 0, depth, pieces);
  return pieces;
}

std::string without_comments(std::string_view source) {
  std::string text;
  for (size_t at = 0; at < source.size();) {
    const size_t next = after_token(source, at);
    text += is_comment(source, at) ? " " : source.substr(at, next - at);
    at = next;
  }
  return text;
}

std::string tidied(std::string_view source) {
  std::string text;
  for (const std::string_view line : split(source, '\n')) {
    const bool is_needed =
        text.ends_with("\\\n") || !(trim(line).empty() || line.starts_with("#line "));
    if (is_needed) text += cat(line.substr(0, line.find_last_not_of(" \t\r") + 1), '\n');
  }
  return text;
}

}  // namespace clshadow
