// The functions that an application asks for by name.

#include "layer/intercept/hooks.h"
#include "layer/objects/storage.h"

namespace clshadow {
namespace {

void* intercepted(const char* raw_name, void* function) {
  if (!raw_name || !function) return function;
  const std::string_view name = raw_name;
  if (name == "clCreateProgramWithILKHR") return hook_spirv_extension(function);
  if (name.starts_with("clEnqueue")) distrust_write_tracking();
  return hook_pointer_extension(name, hook_command_buffer_extension(name, function));
}

}  // namespace

void hook_extensions(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return intercepted(name, driver.clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return intercepted(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

}  // namespace clshadow
