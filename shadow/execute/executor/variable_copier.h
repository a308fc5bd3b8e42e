#pragma once

#include "shadow/execute/executor/binding.h"
#include "shadow/execute/executor/kernel_cache.h"

namespace clshadow {

// Moves a launch's program-scope variables between their allocations and the built program. All of
// it throws JobFailure.
class VariableCopier {
 public:
  VariableCopier(const Session& session, KernelCache& kernels, const Launch& launch);

  // The launch's own, with the kernels that reach the variables.
  [[nodiscard]] const Program& program() const { return *program_; }
  void copy_in(const Binding& binding) const;
  void copy_out(const Binding& binding) const;

 private:
  void run(const char* verb, size_t allocation, cl_mem bytes) const;
  void require_sharing(size_t allocation) const;

  const Session& session_;
  KernelCache& kernels_;
  const Launch& launch_;
  std::shared_ptr<const Program> program_;
};

}  // namespace clshadow
