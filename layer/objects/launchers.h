#pragma once

#include <atomic>
#include <bit>
#include <thread>

#include "shadow/capture/ledger.h"
#include "shadow/opencl/api.h"

namespace clshadow {

// Who makes the launches in field mode, which does not follow the writes of those that it passes
// over. They can come between a launch and its snapshots only if there is a second queue or thread.
class Launchers {
 public:
  // `ledger` is where the lone launcher may count routine launches from now on, if anywhere.
  void note(cl_command_queue queue, Ledger* ledger) {
    const uintptr_t mine = identity(queue);
    if (!are_several_ && only_.load(std::memory_order_relaxed) != mine && only_.exchange(mine) != 0)
      are_several_ = true;
    if (are_several_) ledger = nullptr;
    if (ledger_.load(std::memory_order_relaxed) != ledger) ledger_ = ledger;
  }
  void forget_ledger() { ledger_ = nullptr; }

  [[nodiscard]] bool are_several() const { return are_several_; }
  // Null unless the caller is the lone launcher.
  [[nodiscard]] Ledger* ledger_for(cl_command_queue queue) const {
    Ledger* ledger = ledger_.load(std::memory_order_relaxed);
    return ledger && only_.load(std::memory_order_relaxed) == identity(queue) ? ledger : nullptr;
  }

 private:
  static uintptr_t identity(cl_command_queue queue) {
    return reinterpret_cast<uintptr_t>(queue) ^
           std::bit_cast<uintptr_t>(std::this_thread::get_id());
  }

  std::atomic<uintptr_t> only_ = 0;
  std::atomic<Ledger*> ledger_ = nullptr;
  std::atomic<bool> are_several_ = false;
};

inline Launchers& launchers() {
  static constinit Launchers all;
  return all;
}

// Adds one and returns the old count. Right after a driver has written to its device, a locked
// instruction waits for that write, so a lone launching thread does without.
inline uint64_t count_alone(std::atomic<uint64_t>& count) {
  const uint64_t old = count.load(std::memory_order_relaxed);
  count.store(old + 1, std::memory_order_relaxed);
  return old;
}

inline uint64_t count_launch_in(std::atomic<uint64_t>& count) {
  return launchers().are_several() ? count++ : count_alone(count);
}

}  // namespace clshadow
