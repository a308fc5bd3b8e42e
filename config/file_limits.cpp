#include "config/file_limits.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

// The place just past the string that starts at `start`.
size_t end_of_toml_string(std::string_view text, size_t start) {
  const char quote = text[start];
  const bool is_multiline = text.substr(start, 3) == std::string(3, quote);
  const std::string delimiter(is_multiline ? 3 : 1, quote);
  size_t at = start + delimiter.size();
  while (at < text.size() && !text.substr(at).starts_with(delimiter))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A multi-line string may itself end in quotes.
  return is_multiline ? text.find_first_not_of(quote, at) : at + 1;
}

class Tally {
 public:
  // Takes each character outside strings and comments.
  void add(char c) {
    if (c == '=' || c == ',' || c == '\n') dots_ = 0;
    if (c == '=' || c == ',' || (c == '[' && depth_ == 0)) ++items_;
    if (c == '.') ++dots_;
    if (c == '[' || c == '{') ++depth_;
    if ((c == ']' || c == '}') && depth_ > 0) --depth_;
  }

  [[nodiscard]] std::optional<std::string> excess() const {
    if (dots_ >= kDeepestSetting)
      return cat("a key has more than the limit of ", kDeepestSetting,
                 " dotted parts; no setting has a dot in its name, and text needs quotes");
    if (depth_ > kDeepestSetting)
      return cat("brackets are nested past the limit of ", kDeepestSetting, " levels");
    if (items_ > kMostSettingsItems)
      return cat("the file has more than the limit of ", kMostSettingsItems,
                 " keys, tables and list items; one name pattern can stand for many kernels");
    return std::nullopt;
  }

 private:
  size_t dots_ = 0;
  size_t depth_ = 0;
  size_t items_ = 0;
};

}  // namespace

std::optional<std::string> exceeded_limit(std::string_view toml) {
  Tally tally;
  for (size_t at = 0; at < toml.size();) {
    if (toml[at] == '#') {
      at = toml.find('\n', at);
    } else if (toml[at] == '"' || toml[at] == '\'') {
      at = end_of_toml_string(toml, at);
    } else {
      tally.add(toml[at++]);
      if (const auto excess = tally.excess())
        return cat(std::ranges::count(toml.substr(0, at), '\n') + 1, ": ", *excess);
    }
  }
  return std::nullopt;
}

}  // namespace clshadow
