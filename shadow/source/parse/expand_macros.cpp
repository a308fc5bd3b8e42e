
#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/source/parse/clang_setup.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/recent_results.h"
#include "shadow/system/memory_file.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

constexpr std::string_view kStartMark = "clshadow_text_starts_here";
constexpr std::string_view kEndMark = "clshadow_text_ends_here";

// clang -E puts a continued line behind the one before it, and so under that one's number. Between
// tokens and outside directives, a plain new line means the same.
std::string without_needless_continuations(std::string_view source) {
  std::string text;
  bool must_continue = false;
  const std::vector<std::string_view> lines = split(source, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view code = trim(lines[i]);
    const std::string_view kept = lines[i].substr(0, lines[i].rfind('\\'));
    const std::string_view next = i + 1 < lines.size() ? lines[i + 1] : "";
    const auto is_gap = [](char c) { return contains(" \t\r,;(){}", {&c, 1}); };
    const bool splits_token =
        !kept.empty() && !next.empty() && !is_gap(kept.back()) && !is_gap(next[0]);
    must_continue =
        code.ends_with('\\') && (must_continue || code.starts_with('#') || contains(code, "//") ||
                                 splits_token || std::ranges::count(code, '"') % 2 == 1);
    text += cat(code.ends_with('\\') && !must_continue ? kept : lines[i], '\n');
  }
  return text;
}

// libclang has no call for this, so clang itself runs.
std::optional<Unit> run_preprocessor(const Unit& unit, const Device& device) {
  const fs::path clang = clang_program();
  const Descriptor input = memory_file_of(
      "clshadow-source",
      cat(kStartMark, '\n', without_needless_continuations(unit.source), kEndMark, '\n'));
  if (clang.empty() || !input) return std::nullopt;
  std::vector<std::string> command = clang_arguments(unit, device);
  command.insert(command.begin(), {clang.string(), "-E", "-fuse-line-directives"});
  command.emplace_back("-");
  const std::string text = output_of(std::move(command), {}, input.get());

  // What comes before the first mark is clang's own header.
  const size_t start = text.find(kStartMark);
  const size_t end = text.rfind(kEndMark);
  if (start == std::string::npos || end == std::string::npos) return std::nullopt;
  return Unit{text.substr(start + kStartMark.size(), end - start - kStartMark.size()),
              unit.options};
}

}  // namespace

std::optional<Unit> expand_macros(const Unit& unit, const Device& device) {
  static RecentResults<std::optional<Unit>> recent;
  return recent.get(cat(digest_of(unit.source), unit.options, ' ', device.extensions),
                    [&] { return run_preprocessor(unit, device); });
}

}  // namespace clshadow
