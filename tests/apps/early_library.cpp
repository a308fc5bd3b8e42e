// A library that launches from its constructor, before the program that it is preloaded into
// starts.

#include "tests/apps/program.h"

namespace {

[[gnu::constructor]] void launch_early() {
  // A driver may start a linker, which would otherwise launch too, and so on without end.
  unsetenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe)
  const Program program("__kernel void bump(__global uint* data) { *data += (1 + 0); }");
  cl_mem data = program.buffer(std::vector<unsigned>(1));
  program.launch(program.kernel("bump", data), 1);
  std::printf("%u\n", program.digest(data, 1));
}

}  // namespace
