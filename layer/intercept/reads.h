#pragma once

#include "shadow/opencl/api.h"

namespace clshadow {

// Follows a call that may copy to the host's memory, and passes the driver's answer on.
cl_int after_download(cl_int status, cl_command_queue queue, cl_bool blocks) noexcept;

}  // namespace clshadow
