#include <poll.h>
#include <unistd.h>

#include "shadow/model/text.h"
#include "shadow/source/clang_setup.h"
#include "shadow/source/parser.h"
#include "shadow/system/child_process.h"
#include "shadow/system/mapping.h"

namespace clshadow {
namespace {

constexpr int kPatienceMilliseconds = 20'000;
constexpr size_t kLongestExpansion = size_t{256} << 20;
constexpr std::string_view kStartMark = "clshadow_text_starts_here";
constexpr std::string_view kEndMark = "clshadow_text_ends_here";

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 65536> chunk{};
  pollfd watch{descriptor, POLLIN, 0};
  while (text.size() < kLongestExpansion && poll(&watch, 1, kPatienceMilliseconds) > 0) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count <= 0) break;
    text.append(chunk.data(), static_cast<size_t>(count));
  }
  return text;
}

}  // namespace

// libclang has no call for this, so clang itself runs.
std::optional<Unit> expand_macros(const Unit& unit, const Device& device) {
  const fs::path clang = clang_program();
  const Descriptor input = memory_file("clshadow-source", 0);
  auto [ours, theirs] = socket_pair();
  if (clang.empty() || !input || !ours ||
      !write_all(input.get(), cat(kStartMark, '\n', unit.source, '\n', kEndMark, '\n')) ||
      lseek(input.get(), 0, SEEK_SET) != 0)
    return std::nullopt;

  Command command{
      {clang.string(), "-E", "-fuse-line-directives"}, {}, {input.get(), theirs.get(), -1}};
  for (std::string& argument : clang_arguments(unit, device))
    command.arguments.push_back(std::move(argument));
  command.arguments.emplace_back("-");
  const ChildProcess process(command);
  theirs = Descriptor();
  const std::string text = read_to_end(ours.get());

  // What comes before the first mark is clang's own header.
  const size_t start = text.find(kStartMark);
  const size_t end = text.rfind(kEndMark);
  if (start == std::string::npos || end == std::string::npos) return std::nullopt;
  return Unit{text.substr(start + kStartMark.size(), end - start - kStartMark.size()),
              unit.options};
}

}  // namespace clshadow
