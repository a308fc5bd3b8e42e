#pragma once

#include <map>
#include <memory>
#include <vector>

#include "shadow/execute/executor/session.h"
#include "shadow/execute/executor/workspace.h"
#include "shadow/model/addresses.h"

namespace clshadow {

// A job's arguments as OpenCL objects over the workspace. Throws JobFailure.
class Binding {
 public:
  Binding(const Session& session, const Job& job, const Workspace& workspace);

  void set_arguments(cl_kernel kernel);
  // Brings the device's results into the workspace.
  void read_back() const;
  // Null for an allocation that is not a buffer.
  [[nodiscard]] cl_mem buffer(size_t allocation) const { return allocations_[allocation].get(); }

 private:
  struct FreeSvm {
    cl_context context;
    void operator()(char* memory) const { driver.clSVMFree(context, memory); }
  };
  using SvmHandle = std::unique_ptr<char, FreeSvm>;

  [[nodiscard]] bool needs_svm(size_t allocation) const;
  SvmHandle create_svm(size_t size) const;
  void place_allocations();
  MemoryHandle create_buffer(std::span<char> memory) const;
  MemoryHandle create_image(const ImageShape& shape, std::span<char> memory);
  cl_mem view_of(const Argument& argument);
  cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument& argument);

  const Session& session_;
  const Launch& launch_;
  const Workspace& workspace_;
  bool in_place_;
  std::vector<MemoryHandle> allocations_;
  // By allocation, in place of a buffer.
  std::map<size_t, SvmHandle> svm_;
  // By allocation: where kernels see it, if they are given pointers into it; otherwise 0.
  std::vector<uint64_t> starts_;
  // Empty unless some allocation is not at its own address, so that pointers to it are changed.
  AddressMap recorded_;
  AddressMap moved_;
  std::vector<MemoryHandle> views_;
  std::vector<SamplerHandle> samplers_;
};

}  // namespace clshadow
