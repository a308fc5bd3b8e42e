#include <unistd.h>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/source/parse/clang_setup.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/recent_results.h"
#include "shadow/system/mapping.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

constexpr std::string_view kStartMark = "clshadow_text_starts_here";
constexpr std::string_view kEndMark = "clshadow_text_ends_here";

// libclang has no call for this, so clang itself runs.
std::optional<Unit> run_preprocessor(const Unit& unit, const Device& device) {
  const fs::path clang = clang_program();
  const Descriptor input = memory_file("clshadow-source", 0);

  if (clang.empty() || !input ||
      !write_all(input.get(), cat(kStartMark, '\n', unit.source, '\n', kEndMark, '\n')) ||
      lseek(input.get(), 0, SEEK_SET) != 0)
    return std::nullopt;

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
