#include "shadow/execute/executor/variable_copier.h"

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/model/variables.h"

namespace clshadow {

VariableCopier::VariableCopier(const Session& session, KernelCache& kernels, const Launch& launch)
    : session_(session), kernels_(kernels), launch_(launch), program_(launch.program) {
  if (!launch.has_variables()) return;
  Program extended = *launch.program;
  extended.units[0].source += variable_kernels(launch);
  program_ = seal(std::move(extended));
}

void VariableCopier::run(const char* verb, size_t allocation, cl_mem bytes) const {
  cl_kernel kernel = kernels_.kernel(*program_, cat("clshadow_", verb, '_', allocation));
  const size_t size = launch_.allocations[allocation].before.size();
  const size_t one = 1;
  cl_command_queue queue = session_.queue.get();
  cl_int status = driver.clSetKernelArg(kernel, 0, sizeof(cl_mem), &bytes);
  if (status == CL_SUCCESS)
    status =
        driver.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &one, 0, nullptr, nullptr);
  require(status == CL_SUCCESS ? driver.clFinish(queue) : status, Outcome::Status::unsupported,
          "copying a program-scope variable");
}

// PoCL 3.1 builds such a program, but gives each kernel variables of its own.
void VariableCopier::require_sharing(size_t allocation) const {
  std::string sent(launch_.allocations[allocation].before.view());
  for (const char mark : {'\x5a', '\x3c'}) {
    std::ranges::fill(sent, mark);
    const MemoryHandle bytes(driver.clCreateBuffer(session_.context.get(), CL_MEM_COPY_HOST_PTR,
                                                   sent.size(), sent.data(), nullptr));
    run("set", allocation, bytes.get());
    run("get", allocation, bytes.get());
    char back = 0;
    driver.clEnqueueReadBuffer(session_.queue.get(), bytes.get(), CL_TRUE, 0, 1, &back, 0, nullptr,
                               nullptr);
    if (back != mark)
      throw JobFailure(Outcome::Status::unsupported,
                       "its kernels do not share program-scope variables");
  }
}

void VariableCopier::copy_in(const Binding& binding) const {
  bool is_first = true;
  for (size_t i = 0; i < launch_.allocations.size(); ++i) {
    if (launch_.allocations[i].variable.empty()) continue;
    if (std::exchange(is_first, false)) require_sharing(i);
    run("set", i, binding.buffer(i));
  }
}

void VariableCopier::copy_out(const Binding& binding) const {
  for (size_t i = 0; i < launch_.allocations.size(); ++i)
    if (!launch_.allocations[i].variable.empty()) run("get", i, binding.buffer(i));
}

}  // namespace clshadow
