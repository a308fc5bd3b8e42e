#pragma once

#include "layer/host/unplaced_command.h"

namespace clshadow::host {

// Follows one command from the start of its call to its place in the journal.
class WatchedCommand {
 public:
  // Makes the checks that must come before the driver has the command.
  explicit WatchedCommand(const Request& request) noexcept;

  // Null if the command is not being watched.
  [[nodiscard]] const SharedCall& call() const { return call_; }
  // By now a map's request has its pointer and pitches, and a launch's receipt is filled in.
  void end(cl_int status) noexcept;

 private:
  void begin();
  void add_arguments();
  void add_host_side();
  void add_unmap();
  void open_map();
  void commit();
  void refuse(cl_int status);
  bool check_alive(const SharedObject& object);

  const Request& request_;
  Watch* const watch_;
  SharedCall call_;
  SharedObject queue_;
  Frontier before_;
  std::shared_ptr<UnplacedCommand> command_;
  // The faults that have been told ahead of a launch.
  std::vector<HostFault> forecasts_;
  // Whether none of its objects has been released.
  bool are_alive_ = true;
};

// Runs `enqueue`, which returns the driver's status, as the command that `request` describes.
template <class Enqueue>
cl_int watched(const Request& request, Enqueue enqueue) {
  WatchedCommand command(request);
  const cl_int status = enqueue();
  command.end(status);
  return status;
}

}  // namespace clshadow::host
