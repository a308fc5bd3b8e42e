#include "shadow/cli/loader_probe.h"

#include <array>
#include <cstdlib>
#include <map>
#include <span>

#include "shadow/cli/prepare.h"
#include "shadow/model/text.h"
#include "shadow/opencl/api.h"
#include "shadow/system/descriptor.h"
#include "shadow/system/library.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

// One line at a time, so that a driver's crash loses only what follows.
void answer(std::string_view key, const std::string& value) {
  write_all(kStandardOutput, cat('\n', key, '\t', replace_all(value, "\n", " "), '\n'));
}

void list_devices(cl_platform_id platform) {
  std::array<cl_device_id, 64> devices{};
  cl_uint count = 0;
  if (driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count) !=
      CL_SUCCESS)
    return;
  for (cl_device_id id : std::span(devices).first(std::min<size_t>(count, devices.size())))
    answer("device",
           Device{.name = query_text(driver.clGetDeviceInfo, id, CL_DEVICE_NAME),
                  .platform = query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                  .driver_version = query_text(driver.clGetDeviceInfo, id, CL_DRIVER_VERSION)}
               .label());
}

void try_loader(const char* library) {
  const Library loader = Library::open(library);
  if (!loader) return answer("problem", Library::problem());
  if (!loader.bind("clGetPlatformIDs", driver.clGetPlatformIDs))
    return answer("problem", cat(library, " is not an OpenCL loader"));
  answer("file", library_holding(loader.symbol("clGetPlatformIDs")));
  std::array<cl_platform_id, 64> platforms{};
  cl_uint count = 0;
  if (driver.clGetPlatformIDs(platforms.size(), platforms.data(), &count) != CL_SUCCESS) count = 0;
  if (loader.symbol(kDropInSymbol) || Library::loaded(installed(Component::layer)))
    answer("layer", "loaded");
  else if (count > 0)
    answer("layer", "ignored");
  if (loader.bind("clGetPlatformInfo", driver.clGetPlatformInfo) &&
      loader.bind("clGetDeviceIDs", driver.clGetDeviceIDs) &&
      loader.bind("clGetDeviceInfo", driver.clGetDeviceInfo))
    for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i)
      list_devices(platforms.at(i));
}

LoaderProbe ask_child(const std::string& library) {
  Environment environment = current_environment();
  environment["OPENCL_LAYERS"] = installed(Component::layer);
  const std::string output = output_of(
      {installed(Component::command), std::string(kProbeEntry), library}, std::move(environment));
  LoaderProbe probe{.problem = cat("the process that tried ", library, " gave no answer")};
  std::string_view layer;
  for (const std::string_view line : split(output, '\n')) {
    const std::string_view value = line.substr(line.find('\t') + 1);
    if (line.starts_with("file\t")) probe.file = fs::absolute(value).lexically_normal();
    if (line.starts_with("problem\t")) probe.problem = value;
    if (line.starts_with("layer\t")) layer = value;
    if (line.starts_with("device\t")) probe.devices.emplace_back(value);
  }
  probe.loaded_layer = layer == "loaded";
  probe.honours_layers = layer.empty()
                             ? contains(read_file(probe.file).value_or(""), "OPENCL_LAYERS")
                             : probe.loaded_layer;
  return probe;
}

}  // namespace

const LoaderProbe& probe_loader(const std::string& library) {
  static std::map<std::string, LoaderProbe> known;
  for (const auto& [name, probe] : known) {
    std::error_code ignored;
    if (name == library || (contains(library, "/") && fs::equivalent(library, probe.file, ignored)))
      return probe;
  }
  return known[library] = ask_child(library);
}

void serve_probe(const char* library) {
  try_loader(library);
  // Some drivers crash in their exit handlers.
  std::_Exit(0);
}

}  // namespace clshadow
