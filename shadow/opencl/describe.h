#pragma once

#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/opencl/api.h"

namespace clshadow {

// Everything but the library.
Device describe_device(cl_device_id device);
// The platforms of an ICD library that dlopen has opened.
std::vector<cl_platform_id> platforms_of(void* library);
// "CL_OUT_OF_RESOURCES", or the number.
std::string status_name(cl_int status);

}  // namespace clshadow
