// An ICD that is the driver in ICD2_DRIVER as version 2.0 of cl_khr_icd would have it: its table
// holds only the tag, and functions are asked for by name.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "shadow/opencl/api.h"
#include "shadow/opencl/entry_points.h"

namespace {

cl_icd_dispatch real_table;

void* function_for(cl_platform_id /*platform*/, const char* raw_name) {
  const std::string_view name = raw_name;
#define GIVE(entry, count, version) {#entry, reinterpret_cast<void*>(real_table.entry)},
  for (const auto& [known, function] :
       std::initializer_list<std::pair<std::string_view, void*>>{CLSHADOW_ENTRY_POINTS(GIVE)})
    if (known == name) return function;
  return nullptr;
}

cl_int set_dispatch_data(cl_platform_id /*platform*/, void* /*data*/) { return CL_SUCCESS; }

cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  static void* const driver = dlopen(std::getenv("ICD2_DRIVER"), RTLD_NOW);
  const auto look_up =
      reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  const cl_int status = reinterpret_cast<decltype(&get_platforms)>(
      look_up("clIcdGetPlatformIDsKHR"))(capacity, platforms, count);
  if (status != CL_SUCCESS || !platforms || real_table.clFinish) return status;
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platforms[0]);
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t lead = reinterpret_cast<uintptr_t>(&table) % page;
  mprotect(reinterpret_cast<char*>(&table) - lead, lead + sizeof table, PROT_READ | PROT_WRITE);
  real_table = std::exchange(table, {});
  const uint64_t icd2_tag = 0x4F50454E434C3331;
  std::memcpy(&table.clGetPlatformIDs, &icd2_tag, sizeof icd2_tag);
  std::memcpy(&table.clUnloadCompiler, &icd2_tag, sizeof icd2_tag);
  return status;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(
    const char* raw_name) {
  const std::string_view name = raw_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(get_platforms);
  if (name == "clIcdGetFunctionAddressForPlatformKHR") return reinterpret_cast<void*>(function_for);
  return name == "clIcdSetPlatformDispatchDataKHR" ? reinterpret_cast<void*>(set_dispatch_data)
                                                   : nullptr;
}
