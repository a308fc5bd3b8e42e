#pragma once

#include <stdexcept>
#include <string>

#include "shadow/execute/job.h"
#include "shadow/opencl/api.h"

namespace clshadow {

// Ends a job with this outcome.
struct JobFailure : std::runtime_error {
  JobFailure(Outcome::Status how, const std::string& detail) : runtime_error(detail), status(how) {}
  Outcome::Status status;
};

void require(cl_int status, Outcome::Status otherwise, const std::string& what);

// The executor's one device, with a context and a queue.
struct Session {
  // Loads the ICD itself, with no loader and so no layers. Throws JobFailure.
  explicit Session(const OpenDevice& request);

  Device facts;
  cl_device_id device = nullptr;
  ContextHandle context;
  QueueHandle queue;
  // Kernels work on CL_MEM_USE_HOST_PTR memory itself, at any alignment.
  bool uses_host_memory = false;
  // Kernels take any pointer of this process.
  bool takes_host_pointers = false;
};

}  // namespace clshadow
