#pragma once

#include <map>
#include <unordered_map>

#include "config/settings.h"
#include "layer/record/backlog.h"
#include "layer/record/collector.h"
#include "layer/record/destination.h"
#include "layer/record/skip_notes.h"
#include "layer/snapshot/recent_snapshots.h"

namespace clshadow {

// Takes recordings from the device to the checker, and lets go of them once the checker is done.
// Only the recorder's thread uses it.
class Forwarder {
 public:
  Forwarder(const Settings& settings, Destination& destination, Collector& collector);

  void add(const Recordings& arrivals);
  // These two return whether anything moved. Only the first asks the driver about events.
  bool poll_device();
  bool talk_to_checker();
  Backlog::Progress take_progress() { return std::exchange(progress_, {}); }
  // Tells the checker, once, that no more launches will come.
  void say_goodbye();
  // This alone is for any thread.
  SkipNotes& skip_notes() { return skip_notes_; }
  void drop_recent_snapshots() { recent_.clear(); }

 private:
  void send_counts();
  void leave_device(const std::shared_ptr<Recording>& recording);
  void start_over();
  void retire(Recording& recording, Seconds shadow_time);

  const Settings& settings_;
  Destination& destination_;
  Collector& collector_;
  Backlog::Progress progress_;
  std::map<cl_command_queue, Recordings> on_device_;
  // Those whose memory before the launch is posted, but not yet written to the socket.
  std::vector<std::shared_ptr<Recording>> to_announce_;
  std::unordered_map<uint64_t, std::shared_ptr<Recording>> at_checker_;
  RecentSnapshots recent_;
  SkipNotes skip_notes_;
  Clock::time_point last_counts_;
  bool said_goodbye_ = false;
};

}  // namespace clshadow
