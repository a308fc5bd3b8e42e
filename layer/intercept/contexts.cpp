#include "layer/intercept/hooks.h"
#include "layer/objects/queue_facts.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"

namespace clshadow {
namespace {

cl_int CL_API_CALL finish_queue(cl_command_queue queue) {
  if (finish_needs_marker()) driver.clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr);
  return after_waiting(driver.clFinish(queue));
}

// The checker starts while the application builds its programs.
constexpr auto kContextCreated = [](cl_context context, auto... /*arguments*/) {
  if (context) recorder();
};

cl_int CL_API_CALL release_context(cl_context context) {
  if (Recorder* running = running_recorder())
    quietly([&] { running->memory().staging.release_idle(); });
  return driver.clReleaseContext(context);
}

}  // namespace

void hook_contexts(cl_icd_dispatch& table) {
  observe<&cl_icd_dispatch::clCreateContext, kContextCreated>(table);
  observe<&cl_icd_dispatch::clCreateContextFromType, kContextCreated>(table);
  table.clReleaseContext = release_context;
  table.clFinish = finish_queue;
}

}  // namespace clshadow
