#include "layer/intercept/hooks.h"
#include "layer/never_destroyed.h"
#include "layer/objects/queue_facts.h"
#include "layer/objects/registry.h"
#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

cl_int CL_API_CALL finish_queue(cl_command_queue queue) {
  if (finish_needs_marker()) driver.clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr);
  return after_waiting(driver.clFinish(queue));
}

struct ContextState {};

Registry<cl_context, ContextState>& contexts() {
  return never_destroyed<Registry<cl_context, ContextState>>();
}

// The checker starts while the application builds its programs.
constexpr auto kContextCreated = [](cl_context context, auto... /*arguments*/) {
  if (!context) return;
  quietly([&] { contexts().add(context, nullptr); });
  recorder();
};

void context_retained(cl_int status, cl_context context) {
  if (status == CL_SUCCESS) contexts().retain(context);
}

// What we keep for reuse must not keep the context alive behind the application's last reference.
cl_int CL_API_CALL release_context(cl_context context) {
  contexts().release(context);
  if (Recorder* running = contexts().references(context) == 0 ? running_recorder() : nullptr)
    quietly([&] { running->memory().release_idle(); });
  return driver.clReleaseContext(context);
}

constexpr auto kDestructorSet = [](auto... /*arguments*/) { has_destructor_callbacks() = true; };

}  // namespace

void hook_contexts(cl_icd_dispatch& table) {
  observe<&cl_icd_dispatch::clCreateContext, kContextCreated>(table);
  observe<&cl_icd_dispatch::clCreateContextFromType, kContextCreated>(table);
  observe<&cl_icd_dispatch::clRetainContext, context_retained>(table);
  observe<&cl_icd_dispatch::clSetContextDestructorCallback, kDestructorSet>(table);
  observe<&cl_icd_dispatch::clSetMemObjectDestructorCallback, kDestructorSet>(table);
  observe<&cl_icd_dispatch::clSetProgramReleaseCallback, kDestructorSet>(table);
  table.clReleaseContext = release_context;
  table.clFinish = finish_queue;
}

}  // namespace clshadow
