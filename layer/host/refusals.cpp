#include "layer/host/refusals.h"

#include "layer/host/broken_rules.h"
#include "shadow/model/text.h"
#include "shadow/opencl/describe.h"

namespace clshadow::host {
namespace {

void warn(Watch& watch, const char* function, cl_int status, const std::string& rule,
          const SharedObject& kernel) {
  const SharedCall call = watch.call(function, status);
  if (!call) return;
  watch.journal.report({.cause = Cause::refused_call,
                        .headline = cat("the driver refused ", function, " with ",
                                        status_name(status), rule.empty() ? "" : ": ", rule),
                        .fix = "Mend the call, and check its status: a refused call does nothing.",
                        .calls = {*call},
                        .kernel = kernel ? kernel->kernel_name : ""},
                       call);
  watch.journal.catch_up();
}

std::string rule_of_wait_list(const Request& request) {
  if ((request.wait_count == 0) != (request.wait_list == nullptr))
    return cat("the wait list is ", request.wait_list ? "not null" : "null", ", and its length is ",
               request.wait_count);
  for (cl_uint i = 0; i < request.wait_count; ++i)
    if (!request.wait_list[i]) return cat("event ", i, " of the wait list is null");
  return {};
}

}  // namespace

void report_refusal(Watch& watch, const Request& request, cl_int status) {
  SharedObject queue;
  SharedObject kernel;
  std::array<SharedMemoryObject, 2> objects;
  watch.locked([&] {
    queue = watch.objects.find(request.queue);
    if (request.launch) kernel = watch.objects.find(request.launch->kernel);
    for (size_t i = 0; i < objects.size(); ++i)
      if (const SharedObject object = watch.objects.find(request.parts[i].memory))
        objects[i] = object->memory;
  });
  std::string rule;
  if (!queue)
    rule = request.queue ? "the queue is none that the application has made" : "the queue is null";
  else if (status == CL_INVALID_EVENT_WAIT_LIST)
    rule = rule_of_wait_list(request);
  else if (status == CL_INVALID_CONTEXT)
    rule = "the queue, the objects and the events must all belong to one context";
  else if (!request.launch)
    rule = rule_broken_by_transfer(request, objects, status);
  else if (kernel)
    rule = rule_broken_by_launch(*request.launch, status);
  else if (!request.launch->kernel)
    rule = "the kernel is null";
  warn(watch, request.function, status, rule, kernel);
}

void report_refused_argument(Watch& watch, const char* function, cl_kernel kernel, cl_uint index,
                             size_t size, const void* value, cl_int status) {
  SharedObject known;
  watch.locked([&] { known = watch.objects.find(kernel); });
  const char* unknown = kernel ? "" : "the kernel is null";
  warn(watch, function, status,
       known ? rule_broken_by_argument(kernel, index, size, value, status) : unknown, known);
}

}  // namespace clshadow::host
