// The functions that an application asks for by name.

#include "layer/intercept/hooks.h"
#include "layer/intercept/wrapper.h"
#include "layer/objects/storage.h"
#include "layer/quietly.h"
#include "layer/sources/program_state.h"

namespace clshadow {
namespace {

constexpr auto kCreateFromSpirv = [](auto create, cl_context context, const void* spirv,
                                     size_t size, cl_int* status) {
  cl_program program = create(context, spirv, size, status);
  if (program)
    quietly([&] {
      programs().add(program,
                     std::make_shared<ProgramState>(
                         Program{.units = {{}}, .spirv = {static_cast<const char*>(spirv), size}}));
    });
  return program;
};

void* intercepted(const char* raw_name, void* function) {
  if (!raw_name || !function) return function;
  const std::string_view name = raw_name;
  if (name == "clCreateProgramWithILKHR")
    return wrap<decltype(driver.clCreateProgramWithIL), kCreateFromSpirv>(function);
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
