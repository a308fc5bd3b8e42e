#pragma once

#include "layer/host/request.h"
#include "layer/host/watch.h"

namespace clshadow::host {

// A command, with all that waits with it for its place in the journal. It needs the watch's lock.
struct UnplacedCommand {
  HostCommand entry;
  // One for each of the entry's uses.
  std::vector<std::shared_ptr<Bytes>> storages;
  std::vector<HostChange> changes;
  std::optional<Loan> loan;
  // What an unmap ends.
  std::optional<OpenMap> map;

  void add_use(const SharedObject& object, const Part& part, uint32_t argument = 0);
  // False if the request has an object that has been released.
  bool add_parts(Watch& watch, const Request& request);
  void set_queue(const Watch& watch, const Object& queue);
  // Call before the driver has the command. Behind a user event it may not start, and the host may
  // still prepare the memory.
  void take_storages(Watch& watch, bool may_start);
  // Call if the driver refuses it.
  void leave_storages(Watch& watch) const;
};

// For a command that the driver has taken.
SharedPoint add_to_order(Watch& watch, const std::shared_ptr<UnplacedCommand>& command,
                         QueueOrder& queue, Frontier before, Order::Role role);
// What a request's wait list stands for. Those that have been released clear `are_alive`.
std::vector<SharedPoint> points_awaited(Watch& watch, const Request& request,
                                        const SharedCall& call, bool& are_alive);

}  // namespace clshadow::host
