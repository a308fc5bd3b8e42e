#pragma once

#include "tests/apps/program.h"

inline constexpr void* kNone = nullptr;

template <class Function>
Function find_extension(const char* name) {
  cl_platform_id platform = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  require(function ? CL_SUCCESS : CL_INVALID_OPERATION, name);
  return reinterpret_cast<Function>(function);
}

// For extensions whose signatures have changed from version to version.
template <class Result = cl_int, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  return find_extension<Result (*)(Arguments...)>(name)(arguments...);
}
