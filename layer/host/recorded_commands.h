#pragma once

#include <map>

#include "layer/host/unplaced_command.h"

namespace clshadow::host {

// The commands in one of the application's command buffers. Each run puts them in the journal as if
// they had been enqueued one by one. It needs the watch's lock.
class RecordedCommands {
 public:
  // One run, from before its call to after it.
  struct Run {
    SharedObject queue;
    Frontier before;
    std::vector<std::shared_ptr<UnplacedCommand>> commands;
  };

  RecordedCommands(Watch& watch, SharedObject queue) : watch_(watch), queue_(std::move(queue)) {}

  // For a command that the driver has recorded. `point` is null if nothing can wait for it by name.
  void add(const Request& request, const SharedCall& call, std::span<const cl_uint> waits,
           const cl_uint* point);
  // The application has released the command buffer, which has kept its objects until now.
  void clear();

  // The request's queue is null for the usual one. Nothing if the run cannot be followed.
  [[nodiscard]] std::optional<Run> begin(const Request& request, const SharedCall& call) const;
  // For a run that the driver has taken, with a receipt for each launch. Gives its end.
  SharedPoint commit(Run run, std::span<const LaunchReceipt> receipts) const;

 private:
  struct Recorded {
    UnplacedCommand command;
    Order::Role role = Order::Role::work;
    // The places of earlier commands.
    std::vector<size_t> waits;
  };

  void add_arguments(UnplacedCommand& command, const LaunchCall& launch) const;

  Watch& watch_;
  const SharedObject queue_;
  std::vector<Recorded> commands_;
  // By sync point, the place of its command.
  std::map<cl_uint, size_t> places_;
};

}  // namespace clshadow::host
