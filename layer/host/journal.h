#pragma once

#include <set>

#include "layer/record/recorder.h"

namespace clshadow::host {

// Passes what the host checks see to the checker. Safe for several threads.
class Journal {
 public:
  explicit Journal(Recorder& recorder) : recorder_(recorder) {}

  void tell(JournalEntry entry) { recorder_.post(std::move(entry)); }
  // For what may be followed by a crash. The first time for each call, `catch_up` waits until the
  // checker has it.
  void tell_at_once(JournalEntry entry, const SharedCall& call);
  void report(HostFault fault, const SharedCall& call) { tell_at_once(std::move(fault), call); }
  // For a gap that lasts.
  void tell_once(HostGap gap);
  // Call with no lock held. It also holds back an application that is far ahead of the checker.
  void catch_up() { recorder_.await_journal(is_urgent_.exchange(false)); }

 private:
  Recorder& recorder_;
  std::atomic<bool> is_urgent_ = false;
  std::atomic<uint32_t> told_gaps_ = 0;
  std::mutex mutex_;
  std::set<SharedCall> awaited_;
};

}  // namespace clshadow::host
