#pragma once

#include "layer/host/request.h"
#include "layer/host/watch.h"

// Warnings of calls that the driver has refused, with the rule that each broke. They ask the driver
// for its limits, so no lock may be held.
namespace clshadow::host {

void report_refusal(Watch& watch, const Request& request, cl_int status);
void report_refused_argument(Watch& watch, const char* function, cl_kernel kernel, cl_uint index,
                             size_t size, const void* value, cl_int status);

}  // namespace clshadow::host
