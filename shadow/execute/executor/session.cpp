#include "shadow/execute/executor/session.h"

#include "shadow/model/text.h"
#include "shadow/opencl/describe.h"

namespace clshadow {
namespace {

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  if (driver.clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  if (driver.clGetDeviceIDs(platform, type, count, devices.data(), nullptr) != CL_SUCCESS)
    return {};
  return devices;
}

bool is_wanted(const Device& device, const std::string& pattern) {
  const std::string wanted = lower_case(pattern);
  const std::string known_as =
      lower_case(cat(device.label(), ' ', device.version, ' ', device.library));
  return contains(known_as, wanted) || matches_pattern(cat('*', wanted, '*'), known_as);
}

}  // namespace

void require(cl_int status, Outcome::Status otherwise, const std::string& what) {
  if (status != CL_SUCCESS) throw JobFailure(otherwise, cat(what, ": ", status_name(status)));
}

Session::Session(const OpenDevice& request) {
  constexpr auto kUnavailable = Outcome::Status::unavailable;
  const Library library = Library::open(request.library);
  if (!library) throw JobFailure(kUnavailable, Library::problem());
  for (cl_platform_id platform : platforms_of(library)) {
    driver = table_of(library, platform);
    if (!driver.clGetDeviceIDs) continue;
    for (cl_device_id candidate :
         devices_of(platform, request.cpu_only ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_ALL)) {
      facts = describe_device(candidate);
      facts.library = request.library;
      if (!is_wanted(facts, request.pattern)) continue;
      device = candidate;
      uses_host_memory = facts.is_cpu && facts.is_pocl();
      takes_host_pointers =
          facts.is_cpu && driver.clSetKernelArgSVMPointer &&
          (query<cl_ulong>(driver.clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) &
           CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
      cl_int status = CL_SUCCESS;
      context =
          ContextHandle(driver.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
      require(status, kUnavailable, "clCreateContext");
      queue = QueueHandle(driver.clCreateCommandQueue(context.get(), device, 0, &status));
      require(status, kUnavailable, "clCreateCommandQueue");
      return;
    }
  }
  throw JobFailure(kUnavailable, cat(request.library, " offers no ", request.cpu_only ? "CPU " : "",
                                     "device", request.pattern.empty() ? "" : " of that name"));
}

}  // namespace clshadow
