#include "shadow/compare/printed.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <regex>

#include "shadow/compare/number.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

struct PrintedNumber {
  Number value;
  // The worth of its last digit; 0 for a whole number.
  double unit = 0;
  // How far valid runs have moved it.
  double spread = 0;
};

struct PrintedLine {
  std::string text;
  // The text without its numbers, addresses and spaces.
  std::string words;
  std::vector<PrintedNumber> numbers;
};

PrintedNumber number_in(const std::string& token) {
  PrintedNumber number{Number(std::strtod(token.c_str(), nullptr))};
  // A double does not hold every digit of a long.
  if (token.find_first_not_of("-0123456789") == std::string::npos &&
      std::abs(number.value) > 0x1p53 && number.value >= -0x1p63 && number.value <= 0x1p64)
    number.value = Number::of_integer(std::strtoull(token.c_str(), nullptr, 10), token[0] == '-');
  const size_t point = token.find('.');
  const size_t exponent = token.find_first_of("eE");
  if (contains(lower_case(token), "x") ||
      (point == std::string::npos && exponent == std::string::npos))
    return number;
  const size_t decimals =
      point == std::string::npos ? 0 : std::min(exponent, token.size()) - point - 1;
  const long power =
      exponent == std::string::npos ? 0 : std::strtol(&token[exponent + 1], nullptr, 10);
  number.unit = std::pow(10.0, static_cast<double>(power) - static_cast<double>(decimals));
  return number;
}

PrintedLine read_line(std::string_view text, const PrintingRules& rules) {
  // Each part is bounded, since the matcher recurses for every character.
  static const std::regex token(
      R"((\(nil\)|\b0x[\da-f]{1,16}\b(?!\.)|\b[\da-f]{12,16}\b(?!\.))|)"
      R"(([-+]?(?:0x[\da-f.]{1,40}p[-+]\d{1,5}|\d{1,400}(?:\.\d{0,400})?(?:e[-+]\d{1,5})?|)"
      R"(\b(?:nan|inf(?:inity)?)\b)))",
      std::regex::icase);
  PrintedLine line{std::string(text)};
  auto rest = line.text.cbegin();
  for (std::sregex_iterator match(rest, line.text.cend(), token), end; match != end; ++match) {
    line.words.append(rest, (*match)[0].first);
    rest = (*match)[0].second;
    if ((*match)[2].matched) line.numbers.push_back(number_in(match->str()));
    line.words += (*match)[2].matched ? "\1" : (rules.has_addresses ? "\2" : match->str());
  }
  line.words.append(rest, line.text.cend());
  std::erase_if(line.words, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  return line;
}

bool sorts_before(const PrintedLine& a, const PrintedLine& b) {
  if (a.words != b.words) return a.words < b.words;
  return std::ranges::lexicographical_compare(
      a.numbers, b.numbers, [](const PrintedNumber& x, const PrintedNumber& y) {
        return std::isnan(y.value) ? !std::isnan(x.value) : x.value < y.value;
      });
}

std::vector<PrintedLine> read_lines(std::string_view printed, const PrintingRules& rules) {
  std::vector<PrintedLine> lines;
  for (const std::string_view text : split(printed, '\n')) {
    const PrintedLine line = read_line(text, rules);
    if (!rules.splits_lines) {
      lines.push_back(line);
      continue;
    }
    for (const PrintedNumber& number : line.numbers) lines.push_back({line.text, "\1", {number}});
    for (const char letter : line.words)
      if (letter != '\1') lines.push_back({line.text, {letter}});
  }
  std::ranges::stable_sort(lines, sorts_before);
  return lines;
}

bool is_same_number(const PrintedNumber& got, const PrintedNumber& right, bool rounds) {
  if (!std::isfinite(got.value) || !std::isfinite(right.value))
    return got.value == right.value || (std::isnan(got.value) && std::isnan(right.value));
  // %g leaves trailing zeros out, so the longer of the two shows the precision.
  const double unit =
      got.unit == 0 || right.unit == 0 ? got.unit + right.unit : std::min(got.unit, right.unit);
  const double rounding = rounds && unit > 0 ? 4 * unit_in_last_place(right.value, Scalar::f32) : 0;
  return std::abs(got.value - right.value) <= 1.5 * unit + rounding + 3 * right.spread;
}

bool is_same_line(const PrintedLine& got, const PrintedLine& right, bool rounds) {
  return got.words == right.words &&
         std::ranges::equal(got.numbers, right.numbers, [&](const auto& a, const auto& b) {
           return is_same_number(a, b, rounds);
         });
}

void widen(std::vector<PrintedLine>& lines, const std::vector<PrintedLine>& sample) {
  if (!std::ranges::equal(lines, sample, {}, &PrintedLine::words, &PrintedLine::words)) return;
  for (size_t i = 0; i < lines.size(); ++i)
    for (size_t k = 0; k < std::min(lines[i].numbers.size(), sample[i].numbers.size()); ++k)
      if (const double moved = std::abs(sample[i].numbers[k].value - lines[i].numbers[k].value);
          std::isfinite(moved))
        lines[i].numbers[k].spread = std::max(lines[i].numbers[k].spread, moved);
}

}  // namespace

std::vector<PrintedDifference> compare_printed(std::string_view primary, std::string_view shadow,
                                               const PrintingRules& rules,
                                               const std::vector<std::string>& samples) {
  // Rounding can move a line only so far in the sorted order.
  constexpr size_t kReach = 256;
  if (primary == shadow) return {};
  const std::vector<PrintedLine> got = read_lines(primary, rules);
  std::vector<PrintedLine> right = read_lines(shadow, rules);
  for (const std::string& sample : samples) widen(right, read_lines(sample, rules));
  std::vector<bool> is_paired(right.size());
  std::vector<PrintedDifference> differences;
  for (const PrintedLine& line : got) {
    const auto near =
        static_cast<size_t>(std::ranges::lower_bound(right, line, sorts_before) - right.begin());
    const auto pairs_with = [&](size_t i) {
      return i < right.size() && !is_paired[i] && is_same_line(line, right[i], rules.rounds) &&
             (is_paired[i] = true);
    };
    // Equal lines stand side by side, however many they are.
    size_t same = near;
    while (same < right.size() && is_paired[same]) ++same;
    bool found = false;
    for (size_t step = 0; step < kReach && !found; ++step)
      found = pairs_with(same + step) || pairs_with(near - 1 - step);
    if (!found) differences.push_back({line.text, ""});
  }
  size_t next = 0;
  for (size_t i = 0; i < right.size(); ++i) {
    if (is_paired[i]) continue;
    if (next == differences.size()) differences.emplace_back();
    differences[next++].shadow = right[i].text;
  }
  return differences;
}

}  // namespace clshadow
