#include "shadow/model/text.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace clshadow {

bool is_identifier_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool mentions(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_identifier_char(text[at - 1])) &&
        (end == text.size() || !is_identifier_char(text[end])))
      return true;
  }
  return false;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t from = 0; from < text.size();) {
    const size_t end = std::min(text.find(separator, from), text.size());
    parts.push_back(text.substr(from, end - from));
    from = end + 1;
  }
  return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string wrapped(std::string_view text, size_t width) {
  std::string lines;
  size_t line_start = 0;
  for (const std::string_view word : split(text, ' ')) {
    const bool is_full = lines.size() - line_start + word.size() >= width;
    if (!lines.empty()) lines += is_full ? '\n' : ' ';
    if (is_full) line_start = lines.size();
    lines += word;
  }
  return lines;
}

std::string counted(uint64_t count, std::string_view noun) {
  if (count == 1) return cat("1 ", noun);
  return cat(count, ' ', noun, noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s");
}

namespace {

// How much of the pattern's start stands for this one character; 0 if it does not.
size_t match_one(std::string_view pattern, char c) {
  if (pattern[0] == '\\' && pattern.size() > 1) return pattern[1] == c ? 2 : 0;
  const size_t first = pattern.starts_with("[!") || pattern.starts_with("[^") ? 2 : 1;
  const size_t end = pattern[0] == '[' ? pattern.find(']', first + 1) : std::string_view::npos;
  if (end == std::string_view::npos) return pattern[0] == '?' || pattern[0] == c ? 1 : 0;
  bool is_in = false;
  for (size_t i = first; i < end; ++i) {
    const char lowest = pattern[i];
    if (i + 2 < end && pattern[i + 1] == '-') i += 2;
    is_in |= c >= lowest && c <= pattern[i];
  }
  return is_in == (first == 1) ? end + 1 : 0;
}

// Windows has no fnmatch.
bool matches_wildcards(std::string_view pattern, std::string_view name) {
  size_t at = 0;
  size_t after_star = 0;
  size_t star_ends = 0;
  for (size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_ends = next;
    } else if (const size_t used =
                   at < pattern.size() ? match_one(pattern.substr(at), name[next]) : 0) {
      at += used;
      ++next;
    } else if (after_star > 0) {
      at = after_star;
      next = ++star_ends;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace

bool matches_pattern(std::string_view pattern, const std::string& name) {
  const std::string readable = demangled(name);
  return std::ranges::any_of(split(pattern, ','), [&](std::string_view one) {
    return matches_wildcards(trim(one), name) || matches_wildcards(trim(one), readable);
  });
}

std::string demangled(const std::string& name) {
  // The demangler's stack grows with the name.
  constexpr size_t kLongest = 4096;
  if (!name.starts_with("_Z") || name.size() > kLongest) return name;
  // SYCL names a kernel by a type.
  const char* symbol = name.c_str() + (name.starts_with("_ZTS") ? 4 : 0);
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace clshadow
