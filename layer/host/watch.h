#pragma once

#include "layer/host/host_blocks.h"
#include "layer/host/loans.h"
#include "layer/host/objects.h"
#include "layer/quietly.h"

namespace clshadow::host {

// What the application has asked for or used. It may do so before there is a watch.
struct Questions {
  std::atomic<bool> group_size;
  std::atomic<bool> local_memory;
  std::atomic<bool> constant_memory;
  // It has called a function that enqueues or makes objects, and that the checks do not follow.
  std::atomic<bool> extensions;
};

inline Questions& questions() {
  static Questions asked;
  return asked;
}

// All that the host checks know of one process. No driver is called under its lock.
class Watch {
 public:
  explicit Watch(Recorder& running);

  // Runs `work` under the lock. A failure ends the checks that need to have seen everything.
  template <class Work>
  void locked(Work work) noexcept {
    {
      const std::lock_guard lock(mutex_);
      if (questions().extensions && !is_blind) quietly([&] { lose_sight(); });
      if (!quietly(work)) quietly([&] { lose_sight(); });
    }
    quietly([&] { journal.catch_up(); });
  }
  // Null if memory has run out. Call with no lock held.
  SharedCall call(const char* function, cl_int status = CL_SUCCESS) noexcept;

  // The rest needs the lock.
  void learn(Frontier over);
  void learn(const SharedPoint& point);
  // Reports a use of the object if it has been released.
  bool check_alive(const SharedObject& object, const SharedCall& call);
  // Commands may be enqueued, or objects made, without the layer's knowledge from now on.
  void lose_sight();
  void stop_watching_host_memory(HostGap why);

  Recorder& recorder;
  Journal journal;
  const HostBlocks blocks;
  Order order;
  Objects objects;
  Loans loans;
  HostPointers host_pointers;
  uint64_t maps_made = 0;
  bool is_blind = false;

 private:
  std::mutex mutex_;
};

// This process's watch, started on first use. Null unless the host's calls are being checked.
Watch* watch() noexcept;
// The same, but never starts one.
Watch* running_watch() noexcept;

// For when something that the layer does not follow may write to the host's memory.
void expect_other_writers();

}  // namespace clshadow::host
