#pragma once

#include <utility>

#include "layer/quietly.h"
#include "shadow/model/journal.h"
#include "shadow/system/clock.h"

namespace clshadow {

// Gathers the journal's entries into pages, since each message wakes the checker. The caller holds
// the recorder's lock.
class JournalPages {
 public:
  void add(JournalEntry entry) {
    if (entries_.empty()) first_added_ = Clock::now();
    const auto* command = std::get_if<HostCommand>(&entry);
    may_show_fault_ |= command && command->may_meet_others;
    entries_.push_back(std::move(entry));
  }
  void hurry() { is_hurried_ = true; }

  // Empty unless a page is due.
  std::vector<JournalEntry> take(bool is_wanted) {
    constexpr size_t kPageEntries = 256;
    constexpr Seconds kLongestDelay{5e-3};
    constexpr size_t kUsualEntries = 64;
    is_wanted |= std::exchange(is_hurried_, false);
    if (entries_.empty() ||
        (!is_wanted && entries_.size() < kPageEntries && since(first_added_) < kLongestDelay))
      return {};
    // A block this large would make the allocator tidy its lists on the application's thread.
    std::vector<JournalEntry> next;
    quietly([&] { next.reserve(kUsualEntries); });
    is_in_transit_ = true;
    return std::exchange(entries_, std::move(next));
  }
  // Call once all that was taken has been written to the checker's socket.
  void note_flushed() {
    is_in_transit_ = false;
    may_show_fault_ &= !entries_.empty();
  }

  [[nodiscard]] bool is_sent() const { return entries_.empty() && !is_in_transit_; }
  // Whether an entry that has not been sent may show a race.
  [[nodiscard]] bool may_show_fault() const { return may_show_fault_; }

 private:
  std::vector<JournalEntry> entries_;
  Clock::time_point first_added_;
  bool is_hurried_ = false;
  bool is_in_transit_ = false;
  bool may_show_fault_ = false;
};

}  // namespace clshadow
