#include "config/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct Quantity {
  double number = 0;
  std::string unit;
};

std::optional<Quantity> parse_quantity(std::string_view text) {
  Quantity quantity;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), quantity.number);
  if (error != std::errc() || !std::isfinite(quantity.number) || quantity.number < 0)
    return std::nullopt;
  quantity.unit = lower_case(trim({end, text.end()}));
  return quantity;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<uint64_t> parse_count(std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return count;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity) return std::nullopt;
  double bytes = quantity->number;
  for (const std::string_view prefix : {"", "k", "m", "g", "t"}) {
    const std::string& unit = quantity->unit;
    if (bytes >= 0x1p60) break;
    if (unit == prefix || unit == cat(prefix, 'b') || unit == cat(prefix, "ib"))
      return static_cast<uint64_t>(bytes);
    bytes *= 1024;
  }
  return std::nullopt;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->number == 0 || quantity->number > 1e7) return std::nullopt;
  if (quantity->unit.empty() || quantity->unit == "s") return Seconds(quantity->number);
  if (quantity->unit == "ms") return Seconds(quantity->number / 1000);
  if (quantity->unit == "m" || quantity->unit == "min") return Seconds(quantity->number * 60);
  return std::nullopt;
}

std::optional<double> parse_share(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || !(quantity->unit.empty() || quantity->unit == "%")) return std::nullopt;
  const double share = quantity->unit.empty() ? quantity->number : quantity->number / 100;
  return share <= 1 ? std::optional(share) : std::nullopt;
}

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

std::optional<std::vector<LaunchNumbers>> parse_launch_numbers(std::string_view text) {
  std::vector<LaunchNumbers> spans;
  for (const std::string_view part : split(text, ',')) {
    const size_t dash = part.find('-');
    const auto first = parse_count(trim(part.substr(0, dash)));
    std::optional<uint64_t> last = first;
    if (dash != std::string_view::npos) {
      const std::string_view rest = trim(part.substr(dash + 1));
      last = rest.empty() ? UINT64_MAX : parse_count(rest);
    }
    if (!first || !last || *last < *first) return std::nullopt;
    spans.push_back({*first, *last});
  }
  return spans;
}

std::string abridged(std::string_view text) {
  constexpr size_t kLongest = 80;
  if (text.size() <= kLongest) return std::string(text);
  size_t end = kLongest;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // not within a UTF-8 character
  return cat(text.substr(0, end), "...");
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string wanted = lower_case(abridged(word));
  return *std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return edit_distance(wanted, lower_case(candidate));
  });
}

}  // namespace clshadow
