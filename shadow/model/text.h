#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clshadow {

template <class T>
void append_text(std::string& text, const T& part) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char>) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
  } else {
    text += part;
  }
}

// Strings and numbers in one string, whatever the process's locale.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

template <class Items>
std::string join(const Items& items, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    append_text(text, item);
    first = false;
  }
  return text;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_identifier_char(char c);
// Whether `word` occurs as a whole identifier.
bool mentions(std::string_view text, std::string_view word);
std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// Breaks text between words, into lines of at most `width` characters where it can.
std::string wrapped(std::string_view text, size_t width);
// "1 launch", "2 launches".
std::string counted(uint64_t count, std::string_view noun);
// What follows the last slash.
inline std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }
// A C++ name as its source spells it. Any other stays as it is.
std::string demangled(const std::string& name);
// Shell wildcards; commas separate alternatives. A C++ name matches in either form.
bool matches_pattern(std::string_view pattern, const std::string& name);

}  // namespace clshadow
