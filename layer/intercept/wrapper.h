#pragma once

#include <array>
#include <atomic>

#include "shadow/opencl/api.h"

namespace clshadow {

// Wraps one extension function, which would otherwise go straight to the driver. `Around` is called
// with the driver's function and the arguments. Each platform has its own, so there are several
// slots.
template <auto Around, class Result, class... Arguments>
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
    return Around(reinterpret_cast<Result(CL_API_CALL*)(Arguments...)>(targets()[Slot].load()),
                  arguments...);
  }
};

template <auto Around, class Result, class... Arguments>
void* wrap_like(Result(CL_API_CALL* /*model*/)(Arguments...), void* function) {
  return Wrapper<Around, Result, Arguments...>::wrap(function);
}

// `Function` is the type of a pointer to it.
template <class Function, auto Around>
void* wrap(void* function) {
  return wrap_like<Around>(Function(), function);
}

// An extension's function as the driver of a device has it, or null.
template <class Function>
Function extension_of(cl_device_id device, const char* name) {
  auto* platform = query<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return reinterpret_cast<Function>(
      driver.clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace clshadow
