#include "shadow/model/build_options.h"

#include <algorithm>

namespace clshadow {
namespace {

// Stands for an escaped quote while the others are dealt with.
constexpr char kKeptQuote = '\1';

std::string unquoted(std::string word, Quotes quotes) {
  const size_t quote = word.find('"');
  const bool is_string_value = word.starts_with("-D") && quote != std::string::npos &&
                               quote > word.find('=') && word.find(' ') == std::string::npos &&
                               word.find(kKeptQuote) == std::string::npos;
  if (!is_string_value || quotes != Quotes::make_strings) std::erase(word, '"');
  if (quotes == Quotes::vanish) std::erase(word, kKeptQuote);
  std::ranges::replace(word, kKeptQuote, '"');
  return word;
}

}  // namespace

std::vector<std::string> split_options(std::string_view options, Quotes quotes) {
  std::vector<std::string> words;
  std::string word;
  bool quoted = false;
  const auto end_word = [&] {
    if (word.empty() || word == "-D" || word == "-I" || word == "-U") return;
    words.push_back(unquoted(std::move(word), quotes));
    word.clear();
  };
  for (size_t i = 0; i < options.size(); ++i) {
    const char c = options[i];
    if (const std::string_view pair = options.substr(i, 2); pair == "\\\"" || pair == "\\ ") {
      word += options[++i] == '"' ? kKeptQuote : ' ';
      continue;
    }
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == ' ' || c == '\t' || c == '\n' || c == '\r'))
      end_word();
    else
      word += c;
  }
  end_word();
  return words;
}

}  // namespace clshadow
