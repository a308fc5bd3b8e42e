#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "shadow/model/call.h"

namespace clshadow {

// The application's calls with their stacks. Calls from one place share one object. Nothing here
// may be called under a lock that OpenCL calls take: the dynamic linker's is held during
// destructors.
class CallStacks {
 public:
  // The call that this thread is in. `function` must be a literal.
  SharedCall here(const char* function, int32_t status = 0);

 private:
  std::mutex mutex_;
  std::map<std::vector<uintptr_t>, SharedCall> known_;
};

// Nothing for an address that is in no module's code or data.
std::optional<Frame> place_in_module(uintptr_t address);
// Where the frame ends that holds an address on this thread's stack.
std::optional<uintptr_t> end_of_stack_frame(uintptr_t address);

}  // namespace clshadow
