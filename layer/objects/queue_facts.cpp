#include "layer/objects/queue_facts.h"

#include <algorithm>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "shadow/model/text.h"
#include "shadow/opencl/describe.h"
#include "shadow/system/icd_registry.h"

namespace clshadow {
namespace {

// The ICD as it was registered, which may wrap the library that the platform's code is in.
std::string library_of([[maybe_unused]] cl_platform_id platform) {
#ifdef CLSHADOW_RECORDS_ONLY
  return {};
#else
  for (const std::string& name : visible_icd_libraries())
    if (const Library library = Library::loaded(name);
        library && std::ranges::count(platforms_of(library), platform) > 0)
      return name;
  // A library with no loader in front of it may have anything behind its handles.
  if (!mentions(query_text(driver.clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS),
                "cl_khr_icd"))
    return {};
  const cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  return library_holding(leaves_dispatch_to_loader(platform)
                             ? static_cast<const void*>(table)
                             : reinterpret_cast<void*>(table->clCreateContext));
#endif
}

std::atomic<bool>& has_seen_rusticl() {
  static std::atomic<bool> flag = false;
  return flag;
}

std::shared_ptr<const Device> device_facts(cl_device_id device) {
  auto& devices = never_destroyed<Registry<cl_device_id, const Device>>();
  if (auto known = devices.find(device)) return known;
  Device facts = describe_device(device);
  facts.library =
      library_of(query<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM));
  if (facts.platform == "rusticl") has_seen_rusticl() = true;
  auto shared = std::make_shared<const Device>(std::move(facts));
  devices.add(device, shared);
  return shared;
}

}  // namespace

bool is_in_order(cl_command_queue queue) {
  return (query<cl_command_queue_properties>(driver.clGetCommandQueueInfo, queue,
                                             CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

QueueFacts describe_queue(cl_command_queue queue) {
  QueueFacts facts{.handle = queue};
  facts.device = query<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (!facts.device) return facts;
  facts.context = query<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  facts.in_order = is_in_order(queue);
  facts.primary = device_facts(facts.device);
  return facts;
}

bool finish_needs_marker() { return has_seen_rusticl(); }

}  // namespace clshadow
