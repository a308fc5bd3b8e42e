#include "shadow/opencl/describe.h"

#include <dlfcn.h>

#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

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

std::vector<cl_platform_id> platforms_of(void* library) {
  using Lookup = void* (*)(const char*);
  using List = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto lookup = reinterpret_cast<Lookup>(dlsym(library, "clGetExtensionFunctionAddress"));
  auto list = reinterpret_cast<List>(lookup ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
  if (!list) list = reinterpret_cast<List>(dlsym(library, "clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (!list || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

std::string status_name(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
    case CL_IMAGE_FORMAT_NOT_SUPPORTED: return "CL_IMAGE_FORMAT_NOT_SUPPORTED";
    case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_KERNEL_NAME: return "CL_INVALID_KERNEL_NAME";
    case CL_INVALID_ARG_SIZE: return "CL_INVALID_ARG_SIZE";
    case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_WORK_ITEM_SIZE: return "CL_INVALID_WORK_ITEM_SIZE";
    default: return cat("error ", status);
  }
}

}  // namespace clshadow
