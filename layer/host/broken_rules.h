#pragma once

#include "layer/host/request.h"

// The rule that a refused call broke, in words and numbers. Each is empty if none can be found. The
// queue and the kernel must be live objects.
namespace clshadow::host {

std::string rule_broken_by_launch(const LaunchCall& call, cl_int status);
// `objects` describes the request's parts, and is null where one is not known.
std::string rule_broken_by_transfer(const Request& request,
                                    const std::array<SharedMemoryObject, 2>& objects,
                                    cl_int status);
std::string rule_broken_by_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value,
                                    cl_int status);

}  // namespace clshadow::host
