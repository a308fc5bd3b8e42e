#pragma once

#include <map>
#include <string>

#include "shadow/execute/executor/session.h"

namespace clshadow {

// Builds each program when it is first launched, and keeps it.
class KernelCache {
 public:
  explicit KernelCache(const Session& session) : session_(session) {}

  [[nodiscard]] bool has(const Program& program) const { return built_.contains(program.digest); }
  // Throws JobFailure.
  cl_kernel kernel(const Program& program, const std::string& name);

 private:
  struct Built {
    ProgramHandle program;
    std::string failure;
    std::map<std::string, KernelHandle> kernels;
  };

  [[nodiscard]] ProgramHandle create(const Program& program, size_t place) const;
  [[nodiscard]] ProgramHandle build(const Program& program) const;
  void require_built(cl_int status, const ProgramHandle& program) const;

  const Session& session_;
  std::map<std::string, Built> built_;
};

}  // namespace clshadow
