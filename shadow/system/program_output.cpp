#include "shadow/system/program_output.h"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "shadow/system/child_process.h"
#include "shadow/system/clock.h"
#include "shadow/system/descriptor.h"

namespace clshadow {

std::string output_of(std::vector<std::string> arguments, Environment environment, int input) {
  constexpr Seconds kLimit{30};
  constexpr size_t kMostBytes = size_t{256} << 20;
  auto [ours, theirs] = socket_pair();
  const ChildProcess child(
      {std::move(arguments), std::move(environment), {input, theirs.get(), -1}});
  theirs = Descriptor();
  std::string output;
  std::array<char, 4096> block{};
  for (const auto deadline = from_now(kLimit);
       child && Clock::now() < deadline && output.size() < kMostBytes;) {
    pollfd readable{ours.get(), POLLIN, 0};
    if (poll(&readable, 1, 1000) <= 0) continue;
    const ssize_t got = read(ours.get(), block.data(), block.size());
    if (got <= 0) break;
    output.append(block.data(), static_cast<size_t>(got));
  }
  return output;
}

}  // namespace clshadow
