#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "shadow/model/call.h"
#include "shadow/system/own_memory.h"

namespace clshadow {

// The application's calls with their stacks. Calls from one place share one object. Nothing here
// may be called under a lock that OpenCL calls take: the dynamic linker's is held during
// destructors.
class CallStacks {
 public:
  // The call that this thread is in. `function` must be a literal.
  SharedCall here(const char* function, int32_t status = 0);

 private:
  // Where a call's return addresses lay on the stack. While they lie there again, it is that call
  // again, which is far quicker to see than to unwind.
  struct Trail {
    std::vector<std::pair<uintptr_t, uintptr_t>> places_and_addresses;
    const char* function = nullptr;
    SharedCall call;
  };

  SharedCall follow_trails(uintptr_t frame, const char* function, int32_t status);
  void leave_trail(uintptr_t frame, Trail trail);
  SharedCall call_at(std::vector<uintptr_t> addresses, const char* function, int32_t status);

  std::mutex mutex_;
  // By the address of the innermost frame.
  std::multimap<uintptr_t, Trail> trails_;
  std::map<std::vector<uintptr_t>, SharedCall> known_;
};

// Where the frame ends that holds an address on this thread's stack.
std::optional<uintptr_t> end_of_stack_frame(uintptr_t address);

}  // namespace clshadow
