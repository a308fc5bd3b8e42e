#pragma once

#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/opencl/api.h"
#include "shadow/system/library.h"

namespace clshadow {

// Everything but the library.
Device describe_device(cl_device_id device);
// These are for a driver's own library, in place of a loader.
std::vector<cl_platform_id> platforms_of(const Library& library);
cl_icd_dispatch table_of(const Library& library, cl_platform_id platform);
// With version 2.0 of cl_khr_icd, the table in a driver's objects holds no functions.
bool leaves_dispatch_to_loader(cl_platform_id platform);

// "CL_OUT_OF_RESOURCES", or the number.
std::string status_name(cl_int status);

}  // namespace clshadow
