#include "layer/host/broken_rules.h"

#include <bit>

#include "shadow/model/element_type.h"
#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

std::string sizes_text(const Triple& sizes, size_t dimensions = 3) {
  return join(std::span(sizes).first(dimensions), "x");
}

std::string rule_of_group_size(const LaunchCall& call, cl_device_id device) {
  const Range range = range_of(call);
  const auto get = driver.clGetKernelWorkGroupInfo;
  const auto required = query<Triple>(get, call.kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const std::string local = cat("the local size ", sizes_text(range.local, call.dimensions));
  if (volume(required) > 0 && (!call.local || required != range.local))
    return cat(call.local ? local + " is not" : "no local size is given, so it is not",
               " the kernel's reqd_work_group_size of ", sizes_text(required));
  if (!call.local) return {};
  if (range.local_size == LocalSize::unknown) return "a local size is 0";
  // A driver need not enforce each of its limits, so all that are broken are given.
  std::vector<std::string> rules;
  const auto limits =
      query_list<size_t>(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto limit = query<size_t>(get, call.kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  const bool is_too_large = limit > 0 && volume(range.local) > limit;
  for (size_t d = 0; d < call.dimensions; ++d) {
    const std::string where = call.dimensions > 1 ? cat(" in dimension ", d) : "";
    if (range.global[d] % range.local[d] != 0)
      rules.push_back(cat("the global size ", range.global[d], where,
                          " is no multiple of the local size ", range.local[d]));
    if (!is_too_large && d < limits.size() && range.local[d] > limits[d])
      rules.push_back(cat("the local size ", range.local[d], where,
                          " is above this device's limit of ", limits[d]));
  }
  if (is_too_large)
    rules.push_back(cat(local,
                        call.dimensions > 1 ? cat(" (", volume(range.local), " work-items)") : "",
                        " is above this kernel's limit of ", limit, " on this device"));
  return join(rules, ", and ");
}

std::string rule_of_local_memory(const LaunchCall& call, const KernelState& kernel,
                                 cl_device_id device) {
  cl_ulong in_arguments = 0;
  for (const SetArgument& argument : kernel.arguments)
    if (argument.kind == SetArgument::Kind::null_pointer) in_arguments += argument.size;
  const cl_ulong needed =
      std::max(in_arguments, query<cl_ulong>(driver.clGetKernelWorkGroupInfo, call.kernel, device,
                                             CL_KERNEL_LOCAL_MEM_SIZE));
  const auto limit = query<cl_ulong>(driver.clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  if (needed <= limit) return {};
  return cat("the kernel needs ", needed, " bytes of local memory, and this device has ", limit);
}

std::string rule_of_bounds(const Part& part, const MemoryObject& object, uint64_t other_size) {
  const Box& box = part.box;
  if (part.unit == Part::Unit::whole || area_of(part, object, other_size)) return {};
  if (object.image.has_value() != (part.unit == Part::Unit::pixels))
    return cat("this call cannot take ", object.name(), " there");
  const Triple region =
      part.unit == Part::Unit::as_other_part ? Triple{other_size, 1, 1} : box.region;
  if (std::ranges::count(region, 0) > 0)
    return region[1] == 1 && region[2] == 1
               ? "the size is 0"
               : cat("the region ", sizes_text(region), " has a 0 in it");
  if (object.image)
    return cat("the region ", sizes_text(region), " at (", join(box.origin, ", "),
               ") does not lie within the ", sizes_text(object.image->extent), " pixels of ",
               object.name());
  if (box.row_pitch != 0 && box.row_pitch < region[0])
    return cat("the row pitch ", box.row_pitch, " is less than the row's ", region[0], " bytes");
  const std::string what =
      region[1] == 1 && region[2] == 1 && box.origin[1] == 0 && box.origin[2] == 0
          ? cat(counted(region[0], "byte"), " at offset ", box.origin[0])
          : cat("the bytes of the region ", sizes_text(region), " at (", join(box.origin, ", "),
                "), with pitches ", box.row_pitch, " and ", box.slice_pitch, ',');
  return cat(what, " do not lie within the ", counted(object.size, "byte"), " of ", object.name());
}

std::string rule_of_host_access(const Part& part, const MemoryObject& object) {
  // An allocation has no handle that the driver knows.
  if (object.address != 0) return {};
  const auto flags = query<cl_mem_flags>(driver.clGetMemObjectInfo, part.memory, CL_MEM_FLAGS);
  const char* flag = flags & CL_MEM_HOST_NO_ACCESS    ? "CL_MEM_HOST_NO_ACCESS"
                     : flags & CL_MEM_HOST_READ_ONLY  ? "CL_MEM_HOST_READ_ONLY"
                     : flags & CL_MEM_HOST_WRITE_ONLY ? "CL_MEM_HOST_WRITE_ONLY"
                                                      : nullptr;
  return flag ? cat(object.name(), " was made with ", flag) : "";
}

std::string rule_of_objects(const Request& request,
                            const std::array<SharedMemoryObject, 2>& objects, cl_int status) {
  for (size_t i = 0; i < (request.kind == HostCommand::Kind::copy ? 2 : 1); ++i) {
    const Part& part = request.parts[i];
    if (!objects[i]) {
      if (status != CL_INVALID_MEM_OBJECT) continue;
      return part.memory ? "a memory object is none that the application has made"
                         : "a memory object is null";
    }
    const auto other =
        objects[1 - i] ? area_of(request.parts[1 - i], *objects[1 - i], 1) : std::nullopt;
    std::string rule = status == CL_INVALID_OPERATION
                           ? rule_of_host_access(part, *objects[i])
                           : rule_of_bounds(part, *objects[i], other ? other->size() : 1);
    if (!rule.empty()) return rule;
    if (status == CL_MISALIGNED_SUB_BUFFER_OFFSET && objects[i]->offset != 0)
      return cat(objects[i]->name(), " does not start at a multiple of the device's alignment");
  }
  return {};
}

std::string rule_of_overlap(const Request& request,
                            const std::array<SharedMemoryObject, 2>& objects) {
  std::array<ByteSet, 2> bytes;
  for (size_t i = 0; i < bytes.size(); ++i)
    if (const auto area = area_of(request.parts[i], *objects[i], 0))
      bytes[i] = area->bytes().moved_by(objects[i]->offset);
  const ByteSet common = bytes[0].within(bytes[1]);
  return cat("the source and the destination overlap in ",
             common.empty() ? objects[0]->name() : objects[0]->part_text(common));
}

std::string rule_of_pattern(const Box& box, uint64_t size) {
  constexpr uint64_t kLargest = 128;
  if (!std::has_single_bit(size) || size > kLargest)
    return cat("the pattern's size of ", size, " is no power of two up to ", kLargest);
  if (box.origin[0] % size == 0 && box.region[0] % size == 0) return {};
  return cat("the offset ", box.origin[0], " and the size ", box.region[0],
             " must be multiples of the pattern's ", counted(size, "byte"));
}

}  // namespace

std::string rule_broken_by_launch(const LaunchCall& call, cl_int status) {
  if (call.dimensions < 1 || call.dimensions > 3)
    return cat("there are ", call.dimensions, " dimensions, and 1 to 3 are allowed");
  if (!call.global) return "the global size is null";
  const auto kernel = kernels().find(call.kernel);
  if (!kernel) return {};
  std::vector<size_t> unset;
  for (size_t i = 0; i < kernel->arguments.size(); ++i)
    if (kernel->arguments[i].kind == SetArgument::Kind::unset) unset.push_back(i);
  if (status == CL_INVALID_KERNEL_ARGS && !unset.empty())
    return cat("the kernel has ", counted(kernel->arguments.size(), "argument"),
               ", and none was set at index ", join(unset, " or "));
  if (const Range range = range_of(call); volume(range.global) == 0)
    return cat("the global size ", sizes_text(range.global, call.dimensions), " has no work-item");
  if (status == CL_INVALID_PROGRAM_EXECUTABLE) return "the program is not built for this device";
  auto* device = query<cl_device_id>(driver.clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
  std::string of_groups = rule_of_group_size(call, device);
  std::string of_memory = rule_of_local_memory(call, *kernel, device);
  const bool names_groups =
      status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE;
  return of_memory.empty() || (names_groups && !of_groups.empty()) ? of_groups : of_memory;
}

std::string rule_broken_by_transfer(const Request& request,
                                    const std::array<SharedMemoryObject, 2>& objects,
                                    cl_int status) {
  if (status == CL_MEM_COPY_OVERLAP && objects[0] && objects[1])
    return rule_of_overlap(request, objects);
  if (status == CL_IMAGE_FORMAT_MISMATCH) return "the two images have different formats";
  if (std::string rule = rule_of_objects(request, objects, status); !rule.empty()) return rule;
  if (status != CL_INVALID_VALUE || !objects[0]) return {};
  if (request.kind == HostCommand::Kind::unmap)
    return cat("the driver knows no map of ", objects[0]->name(), " at that pointer");
  if (request.kind == HostCommand::Kind::transfer && request.host_box) {
    const auto area = area_of(request.parts[0], *objects[0], 0);
    if (!request.host) return "the host pointer is null";
    if (area && !host_area_of(request.host, *request.host_box, *area, *objects[0]))
      return cat("the host's pitches ", request.host_box->row_pitch, " and ",
                 request.host_box->slice_pitch, " are too small for ",
                 counted(area->extent[1], "row"), " of ", counted(area->extent[0], "byte"));
  }
  return request.pattern_size > 0 ? rule_of_pattern(request.parts[0].box, request.pattern_size)
                                  : "";
}

std::string rule_broken_by_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value,
                                    cl_int status) {
  const auto count = query<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  if (index >= count)
    return cat("the index is ", index, ", and the kernel has ", counted(count, "argument"));
  // Many drivers know the types only of a program that was built with -cl-kernel-arg-info.
  const auto get = driver.clGetKernelArgInfo;
  const std::string type = get ? query_text(get, kernel, index, CL_KERNEL_ARG_TYPE_NAME) : "";
  const bool is_local =
      get && query<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
                 CL_KERNEL_ARG_ADDRESS_LOCAL;
  const std::string argument = cat("argument ", index, type.empty() ? "" : cat(" (", type, ')'));
  if (type.empty() && (size == 0 || (value && status == CL_INVALID_ARG_VALUE)))
    return cat(argument, " was given ", value ? "a value of " : "", counted(size, "byte"),
               "; one in local memory needs a null value and a size above 0");
  if (is_local && (value || size == 0))
    return cat(argument, " is in local memory, which needs a null value and a size above 0");
  if (status == CL_INVALID_ARG_SIZE && !is_local) {
    const auto known = type_named(type);
    const size_t expected = known ? known->size : type.ends_with('*') ? sizeof(cl_mem) : 0;
    return cat(argument, " was given ", counted(size, "byte"), ", and the kernel's parameter has ",
               expected > 0 ? cat(expected) : "another size");
  }
  if (status == CL_INVALID_MEM_OBJECT)
    return cat(argument, " needs a memory object of its own kind");
  return cat(argument, " was given ", value ? "a value of " : "a null value and ",
             counted(size, "byte"));
}

}  // namespace clshadow::host
