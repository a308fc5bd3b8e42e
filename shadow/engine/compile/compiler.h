#pragma once

#include <memory>

#include "shadow/engine/kernel.h"

namespace clshadow::engine {

// Optimising takes longer than a small launch does to run.
enum class Tier : uint8_t { quick, optimized };

// Turns kernels into checked machine code, and keeps it.
class Compiler {
 public:
  Compiler();
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  // At least of that tier. The result lasts until the next call. Throws NotCovered.
  const Kernel& compile(const EngineJob& job, Tier tier);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clshadow::engine
