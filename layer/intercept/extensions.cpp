// Extension functions go straight to the driver, so launches made through them would go uncounted.

#include <array>
#include <atomic>
#include <map>
#include <string_view>

#include "layer/intercept/hooks.h"
#include "layer/objects/kernel_state.h"
#include "layer/objects/storage.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

// Wraps one extension function. Each platform has its own, so there are several slots.
template <auto Observe, class Result, class... Arguments>
class Wrapper {
 public:
  static void* wrap(void* function) {
    constexpr std::array kEntries{call<0>, call<1>, call<2>, call<3>};
    for (size_t slot = 0; slot < kEntries.size(); ++slot) {
      void* held = nullptr;
      if (targets()[slot].compare_exchange_strong(held, function) || held == function)
        return reinterpret_cast<void*>(kEntries[slot]);
    }
    return function;
  }

 private:
  static std::array<std::atomic<void*>, 4>& targets() {
    static std::array<std::atomic<void*>, 4> functions{};
    return functions;
  }

  template <size_t Slot>
  static Result CL_API_CALL call(Arguments... arguments) {
    const Result result =
        reinterpret_cast<Result(CL_API_CALL*)(Arguments...)>(targets()[Slot].load())(arguments...);
    quietly([&] { Observe(result, arguments...); });
    return result;
  }
};

struct CommandBuffers {
  std::mutex mutex;
  std::map<void*, uint64_t> kernels_recorded;
};

constexpr auto kBufferCreated = [](void* buffer, auto... /*rest*/) {
  auto& buffers = never_destroyed<CommandBuffers>();
  const std::lock_guard lock(buffers.mutex);
  buffers.kernels_recorded.erase(buffer);
};

constexpr auto kKernelRecorded = [](cl_int status, void* buffer, auto... /*rest*/) {
  auto& buffers = never_destroyed<CommandBuffers>();
  const std::lock_guard lock(buffers.mutex);
  if (status == CL_SUCCESS) ++buffers.kernels_recorded[buffer];
};

constexpr auto kBufferEnqueued = [](cl_int status, cl_uint /*count*/, void* /*queues*/,
                                    void* buffer, auto... /*rest*/) {
  Recorder* running = recorder();
  auto& buffers = never_destroyed<CommandBuffers>();
  const std::lock_guard lock(buffers.mutex);
  for (uint64_t i = 0; running && status == CL_SUCCESS && i < buffers.kernels_recorded[buffer]; ++i)
    running->count_skipped(Skip::command_buffer);
};

constexpr auto kUsmArgumentSet = [](cl_int status, cl_kernel kernel, cl_uint index, void* pointer) {
  if (status == CL_SUCCESS) note_argument(kernel, index, SetArgument::Kind::usm, pointer, 0);
};

constexpr auto kSpirvGiven = [](cl_program program, cl_context /*context*/, const char* spirv,
                                size_t size, cl_int* /*status*/) {
  if (program)
    programs().add(program,
                   std::make_shared<ProgramState>(Program{.units = {{}}, .spirv = {spirv, size}}));
};

// Pointers are all `void*` here: these provisional signatures differ between header versions in
// their pointers' types only.
void* intercepted(const char* raw_name, void* function) {
  if (!raw_name || !function) return function;
  const std::string_view name = raw_name;
  using P = void*;
  if (name.starts_with("clEnqueue")) distrust_write_tracking();
  if (name == "clCreateCommandBufferKHR")
    return Wrapper<kBufferCreated, P, cl_uint, P, P, P>::wrap(function);
  if (name == "clCommandNDRangeKernelKHR")
    return Wrapper<kKernelRecorded, cl_int, P, P, P, P, cl_uint, P, P, P, cl_uint, P, P, P>::wrap(
        function);
  if (name == "clEnqueueCommandBufferKHR")
    return Wrapper<kBufferEnqueued, cl_int, cl_uint, P, P, cl_uint, P, P>::wrap(function);
  if (name == "clSetKernelArgMemPointerINTEL")
    return Wrapper<kUsmArgumentSet, cl_int, cl_kernel, cl_uint, P>::wrap(function);
  if (name == "clCreateProgramWithILKHR")
    return Wrapper<kSpirvGiven, cl_program, cl_context, const char*, size_t, cl_int*>::wrap(
        function);
  return function;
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
