#include "shadow/opencl/describe.h"

#include <cstring>

#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"
#include "shadow/opencl/entry_points.h"

namespace clshadow {
namespace {

void* icd_function(const Library& library, const char* name) {
  void* (*lookup)(const char*) = nullptr;
  void* found = library.bind("clGetExtensionFunctionAddress", lookup) ? lookup(name) : nullptr;
  return found ? found : library.symbol(name);
}

// A query that fails adds nothing.
void add_traits(Device& facts, cl_device_id device) {
  const auto get = driver.clGetDeviceInfo;
  const auto add = [&](std::string_view name, bool applies) {
    if (applies) facts.extensions += cat(' ', name);
  };
  const auto lacks = [](cl_ulong config, cl_ulong wanted) {
    return config != 0 && (config & wanted) != wanted;
  };
  cl_bool little_endian = CL_TRUE;
  get(device, CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian, nullptr);
  add(trait::kBigEndian, little_endian == CL_FALSE);
  add(trait::kEmbeddedProfile, contains(query_text(get, device, CL_DEVICE_PROFILE), "EMBEDDED"));
  constexpr cl_ulong kUsual = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  add(trait::kReducedFloat,
      lacks(query<cl_ulong>(get, device, CL_DEVICE_SINGLE_FP_CONFIG), kUsual));
  if (!facts.has("cl_khr_fp16")) return;
  const auto half = query<cl_ulong>(get, device, CL_DEVICE_HALF_FP_CONFIG);
  add(trait::kReducedHalf, lacks(half, kUsual));
  add(trait::kFlushesHalf, lacks(half, CL_FP_DENORM));
}

}  // namespace

Device describe_device(cl_device_id device) {
  const auto get = driver.clGetDeviceInfo;
  const auto text = [&](cl_device_info name) {
    return std::string(trim(query_text(get, device, name)));
  };
  auto* platform = query<cl_platform_id>(get, device, CL_DEVICE_PLATFORM);
  Device facts{
      .name = text(CL_DEVICE_NAME),
      .platform = query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .driver_version = text(CL_DRIVER_VERSION),
      .version = text(CL_DEVICE_VERSION),
      .extensions = text(CL_DEVICE_EXTENSIONS),
      .local_memory_limit = query<cl_ulong>(get, device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size = query<size_t>(get, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .address_bits = query<cl_uint>(get, device, CL_DEVICE_ADDRESS_BITS),
      .is_cpu = (query<cl_device_type>(get, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
      .keeps_denormals =
          (query<cl_ulong>(get, device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) != 0,
      .has_images = query<cl_bool>(get, device, CL_DEVICE_IMAGE_SUPPORT) != 0};
  if (facts.version >= "OpenCL 3")
    for (const auto& feature :
         query_list<cl_name_version>(get, device, CL_DEVICE_OPENCL_C_FEATURES))
      facts.extensions += cat(' ', static_cast<const char*>(feature.name));
  add_traits(facts, device);
  return facts;
}

cl_icd_dispatch table_of(const Library& library, cl_platform_id platform) {
  const cl_icd_dispatch* own = *reinterpret_cast<cl_icd_dispatch**>(platform);
  cl_icd_dispatch table{};
  if (!leaves_dispatch_to_loader(platform)) {
    // A driver's table ends with the OpenCL version that it was written for.
    const bool takes_spirv =
        query_text(own->clGetPlatformInfo, platform, CL_PLATFORM_VERSION) >= "OpenCL 2.2";
    std::memcpy(&table, own,
                takes_spirv ? offsetof(cl_icd_dispatch, clCreateBufferWithProperties)
                            : offsetof(cl_icd_dispatch, clGetExtensionFunctionAddressForPlatform));
    return table;
  }
  const auto find = reinterpret_cast<void* (*)(cl_platform_id, const char*)>(
      icd_function(library, "clIcdGetFunctionAddressForPlatformKHR"));
  const auto set_data = reinterpret_cast<cl_int (*)(cl_platform_id, void*)>(
      icd_function(library, "clIcdSetPlatformDispatchDataKHR"));
  if (!find || !set_data) return table;
#define CLSHADOW_FIND(name, count, version) \
  table.name = reinterpret_cast<decltype(table.name)>(find(platform, #name));
  CLSHADOW_ENTRY_POINTS(CLSHADOW_FIND)
#undef CLSHADOW_FIND
  // The driver only copies this into its objects.
  set_data(platform, &driver);
  return table;
}

bool leaves_dispatch_to_loader(cl_platform_id platform) {
  constexpr uint64_t kVersion2Tag = 0x4F50454E434C3331;
  // One that also fills its table, for older loaders, is used as they would use it.
  return **reinterpret_cast<uintptr_t**>(platform) == static_cast<uintptr_t>(kVersion2Tag) &&
         !(*reinterpret_cast<cl_icd_dispatch**>(platform))->clCreateContext;
}

std::vector<cl_platform_id> platforms_of(const Library& library) {
  const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
      icd_function(library, "clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (!list || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

std::string status_name(cl_int status) {
  // By the number without its sign: errors at run time from 1, and wrong calls from 30.
  constexpr std::string_view kFailures =
      "DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE "
      "OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP "
      "IMAGE_FORMAT_MISMATCH IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE "
      "MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
  constexpr std::string_view kInvalid =
      "VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR "
      "MEM_OBJECT IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM "
      "PROGRAM_EXECUTABLE KERNEL_NAME KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE "
      "KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE WORK_ITEM_SIZE GLOBAL_OFFSET EVENT_WAIT_LIST "
      "EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL GLOBAL_WORK_SIZE";
  const bool is_invalid = status <= CL_INVALID_VALUE;
  const auto names = split(is_invalid ? kInvalid : kFailures, ' ');
  const auto index = static_cast<size_t>(int64_t{is_invalid ? CL_INVALID_VALUE : -1} - status);
  if (index >= names.size()) return cat("error ", status);
  return cat(is_invalid ? "CL_INVALID_" : "CL_", names[index]);
}

}  // namespace clshadow
