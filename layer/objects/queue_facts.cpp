#include "layer/objects/queue_facts.h"

#include <dlfcn.h>

#include <algorithm>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "shadow/opencl/describe.h"
#include "shadow/system/icd_registry.h"

namespace clshadow {
namespace {

// The ICD as it was registered, which may wrap the library that the platform's code is in.
std::string library_of(cl_platform_id platform) {
  for (const std::string& name : visible_icd_libraries()) {
    const std::unique_ptr<void, int (*)(void*)> library(
        dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
    if (library && std::ranges::count(platforms_of(library.get()), platform) > 0) return name;
  }
  Dl_info symbol{};
  const cl_icd_dispatch* table =
      platform ? *reinterpret_cast<cl_icd_dispatch**>(platform) : nullptr;
  return table && dladdr(reinterpret_cast<void*>(table->clCreateContext), &symbol) != 0
             ? symbol.dli_fname
             : "";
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
