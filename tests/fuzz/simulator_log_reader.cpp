#include "shadow/diagnose/kernel/simulator_log.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  clshadow::read_simulator_log({data, size});
  return 0;
}
