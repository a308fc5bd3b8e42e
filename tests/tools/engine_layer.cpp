// A loader layer that runs each launch on the engine in place of the driver, so that any test suite
// for drivers can test the engine. The driver only holds the memory. For one thread. With
// ENGINE_TIMES set, it says how long each launch took.

#include <cstdio>
#include <map>

#include "layer/sources/headers.h"
#include "shadow/capture/digest.h"
#include "shadow/execute/engine.h"
#include "shadow/opencl/describe.h"
#include "shadow/replay/headers.h"
#include "shadow/source/instrument/slices.h"
#include "shadow/source/portable.h"
#include "shadow/system/shareable.h"
#include "tests/tools/test_layer.h"

namespace clshadow {
namespace {

using RawArguments = std::map<cl_uint, Argument>;

RawArguments& arguments_of(cl_kernel kernel) {
  static std::map<cl_kernel, RawArguments> all;
  return all[kernel];
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  arguments_of(kernel)[index] =
      value ? Argument{.value = std::string(static_cast<const char*>(value), size)}
            : Argument{.kind = Argument::Kind::local, .size = size};
  return driver.clSetKernelArg(kernel, index, size, value);
}

// The types of the parameters tell buffers, images and samplers from plain values.
cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const std::string more = std::string(options ? options : "") + " -cl-kernel-arg-info";
  return driver.clBuildProgram(program, count, devices, more.c_str(), notify, data);
}

ImageShape shape_of(cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return std::max<uint64_t>(query<size_t>(driver.clGetImageInfo, image, name), 1);
  };
  const auto format = query<cl_image_format>(driver.clGetImageInfo, image, CL_IMAGE_FORMAT);
  ImageShape shape{type,
                   format.image_channel_order,
                   format.image_channel_data_type,
                   static_cast<uint32_t>(size(CL_IMAGE_ELEMENT_SIZE)),
                   {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)}};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.extent[2] = size(CL_IMAGE_ARRAY_SIZE);
  return shape;
}

Allocation read_memory(cl_command_queue queue, cl_mem memory) {
  const auto type = query<cl_mem_object_type>(driver.clGetMemObjectInfo, memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER) {
    std::string bytes(query<size_t>(driver.clGetMemObjectInfo, memory, CL_MEM_SIZE), '\0');
    driver.clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                               nullptr);
    return {shareable(bytes)};
  }
  const ImageShape shape = shape_of(memory, type);
  std::string bytes(volume(shape.extent) * shape.pixel_bytes, '\0');
  driver.clEnqueueReadImage(queue, memory, CL_TRUE, Triple{}.data(), shape.extent.data(), 0, 0,
                            bytes.data(), 0, nullptr, nullptr);
  return {shareable(bytes), shape};
}

Sampler sampler_of(cl_sampler sampler) {
  const auto fact = [&](cl_sampler_info name) {
    return query<cl_uint>(driver.clGetSamplerInfo, sampler, name);
  };
  return {fact(CL_SAMPLER_NORMALIZED_COORDS) != 0, fact(CL_SAMPLER_ADDRESSING_MODE),
          fact(CL_SAMPLER_FILTER_MODE)};
}

// Returns the memory object of each allocation.
std::vector<cl_mem> bind_arguments(Launch& launch, cl_command_queue queue, cl_kernel kernel) {
  std::vector<cl_mem> bound;
  const auto count = query<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < count; ++index) {
    Argument argument = arguments_of(kernel)[index];
    const std::string type =
        query_text(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    const bool has_handle = argument.value.find_first_not_of('\0') != std::string::npos;
    if (type == "sampler_t") {
      argument = {.kind = Argument::Kind::sampler,
                  .sampler = sampler_of(load<cl_sampler>(argument.value.data()))};
    } else if (has_handle && (type.ends_with('*') || type.starts_with("image"))) {
      launch.allocations.push_back(
          read_memory(queue, bound.emplace_back(load<cl_mem>(argument.value.data()))));
      argument = {.kind = Argument::Kind::memory,
                  .allocation = static_cast<uint32_t>(bound.size() - 1),
                  .size = launch.allocations.back().before.size()};
    }
    launch.arguments.push_back(std::move(argument));
  }
  return bound;
}

cl_int launch_on_engine(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t* offset, const size_t* global, const size_t* local,
                        cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static Engine& engine = *new Engine({});
  auto* device = query<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  auto* program = query<cl_program>(driver.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  const std::string options =
      query_text(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
  const std::string source = query_text(driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  const auto facts = std::make_shared<const Device>(describe_device(device));
  Launch launch{.kernel = query_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                .program = seal({.units = {with_headers({source, options}, {})}}),
                .primary = facts,
                .range = {.dimensions = dimensions,
                          .local_size = local ? LocalSize::given : LocalSize::unknown}};
  splice_headers(launch, engine, Seconds(60));
  launch.program = portable_program(*launch.program, *facts);
  std::copy_n(global, dimensions, launch.range.global.begin());
  if (local) std::copy_n(local, dimensions, launch.range.local.begin());
  if (offset) std::copy_n(offset, dimensions, launch.range.offset.begin());
  launch.range = with_groups(launch.range);
  const std::vector<cl_mem> bound = bind_arguments(launch, queue, kernel);
  const Clock::time_point start = Clock::now();
  const EngineReport report =
      engine.run({launch, facts->extensions, {.wants_output = true, .budget = 600, .patience = 60}},
                 Seconds(60));
  if (variable("ENGINE_TIMES"))
    std::fprintf(stderr, "engine: %f s in all, %f s running\n", since(start).count(),
                 report.seconds);
  std::fputs(report.printed.c_str(), stdout);
  if (!report.completed) {
    std::fprintf(stderr, "engine: %s: %s\n", launch.kernel.c_str(),
                 report.gap.empty() ? "stopped at a fault" : report.gap.c_str());
    return CL_OUT_OF_RESOURCES;
  }
  for (size_t i = 0; i < bound.size(); ++i) {
    const Blob& after = report.after[i];
    if (const auto& image = launch.allocations[i].image)
      driver.clEnqueueWriteImage(queue, bound[i], CL_TRUE, Triple{}.data(), image->extent.data(), 0,
                                 0, after.data(), 0, nullptr, nullptr);
    else
      driver.clEnqueueWriteBuffer(queue, bound[i], CL_TRUE, 0, after.size(), after.data(), 0,
                                  nullptr, nullptr);
  }
  return driver.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

}  // namespace
}  // namespace clshadow

void install_hooks(cl_icd_dispatch& table) {
  clshadow::driver = *next_layer();
  table.clBuildProgram = clshadow::build;
  table.clSetKernelArg = clshadow::set_argument;
  table.clEnqueueNDRangeKernel = clshadow::launch_on_engine;
}
