#include "shadow/check/host/launch_rules.h"

#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

// What NVIDIA's GPUs have. AMD's and Intel's have at least as much local and constant memory.
constexpr uint64_t kCommonLocalBytes = 48 << 10;
constexpr uint64_t kCommonConstantBytes = 64 << 10;
constexpr uint64_t kCommonGroupSize = 1024;
constexpr uint64_t kCommonGroupDepth = 64;

HostFault broken_flag(const Command& launch, const Use& use, const Access& access) {
  const bool is_read_only = !use.object->kernels_may_write;
  HostFault fault{
      Cause::access_flags,
      cat(launch.text(), ' ', verb_for(access.action), ' ', launch.text_of(use, access.bytes),
          ", which was made with ", is_read_only ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"),
      "Make the object with CL_MEM_READ_WRITE. These flags say what kernels do, not what the host "
      "does.",
      {*use.object->flagged}};
  fault.detail = cat(use.argument);
  launch.add_to(fault, access);
  return fault;
}

uint64_t local_bytes_of(const Launch& launch, const KernelModel& model) {
  if (!model.syntax()) return launch.local_bytes;
  uint64_t sum = 0;
  for (const LocalVariable& variable : model.local_variables(launch)) sum += variable.bytes;
  // The driver's figure leaves out what is never used, and may add padding of its own.
  return launch.local_bytes > 0 ? std::min(sum, launch.local_bytes) : sum;
}

}  // namespace

void check_access_flags(Command& launch, HostServices& services) {
  for (const Use& use : launch.uses) {
    const MemoryObject& object = *use.object;
    const PointerUse possible = launch.possible(use);
    if ((object.kernels_may_read || !possible.may_read) &&
        (object.kernels_may_write || !possible.may_write))
      continue;
    for (const Access& access : services.accesses(launch, use, *object.created)) {
      if ((object.kernels_may_read || access.action == Step::Action::write) &&
          (object.kernels_may_write || access.action == Step::Action::read))
        continue;
      services.report(broken_flag(launch, use, access));
      break;
    }
  }
}

void check_portability(const Command& launch, HostServices& services) {
  const auto warn = [&](const std::string& need, uint64_t limit, const char* query) {
    HostFault fault{Cause::not_portable,
                    cat(launch.text(), " needs ", need, ", and common GPUs have at most ", limit),
                    cat("Ask the device for ", query, ", and size the launch by the answer.")};
    fault.detail = query;
    launch.add_to(fault);
    services.report(std::move(fault));
  };
  if (const uint64_t items = volume(launch.launch->range.local);
      items > kCommonGroupSize && !launch.asked.group_size)
    warn(cat("groups of ", items, " work-items"), kCommonGroupSize, "CL_KERNEL_WORK_GROUP_SIZE");
  if (const uint64_t depth = launch.launch->range.local[2];
      depth > kCommonGroupDepth && !launch.asked.group_size)
    warn(cat("a local size of ", depth, " in dimension 2"), kCommonGroupDepth,
         "CL_DEVICE_MAX_WORK_ITEM_SIZES");
  if (!launch.data) return;
  const KernelModel& model = *launch.checked.kernel->model;
  if (const uint64_t bytes = local_bytes_of(*launch.data, model);
      bytes > kCommonLocalBytes && !launch.asked.local_memory)
    warn(cat(bytes, " bytes of local memory"), kCommonLocalBytes, "CL_DEVICE_LOCAL_MEM_SIZE");
  const std::vector<Parameter>& parameters = model.facts().parameters;
  for (const Use& use : launch.uses)
    if (use.argument < parameters.size() && parameters[use.argument].space == Space::constant &&
        use.area.size() > kCommonConstantBytes && !launch.asked.constant_memory)
      warn(cat(use.area.size(), " bytes of constant memory for ",
               launch.text_of(use, use.area.bytes())),
           kCommonConstantBytes, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE");
}

}  // namespace clshadow::host
