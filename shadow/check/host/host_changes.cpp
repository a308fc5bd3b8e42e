#include "shadow/check/host/host_changes.h"

#include "shadow/model/text.h"

namespace clshadow::host {

void HostChanges::add(HostChange change) {
  if (!change.during_launches) return changes_.push_back(std::move(change));
  const auto found = launches_.find(change.object->storage);
  if (found != launches_.end() && !found->second.may_have_written && found->second.last_reader)
    report(change, *found->second.last_reader);
}

void HostChanges::check(const SharedCommand& command) {
  std::vector<HostChange> changes = std::exchange(changes_, {});
  for (const Use& use : command->uses) {
    const PointerUse possible = command->possible(use);
    const bool reads = possible.may_read && !command->is_doubtful;
    std::erase_if(changes, [&](const HostChange& change) {
      if (!reads || change.object->storage != use.object->storage ||
          change.bytes.within(use.area.bounds()).empty())
        return false;
      if (command->launch && !command->checked.kernel)
        services_.note_gap(HostGap::launch_not_recorded);
      else
        report(change, *command);
      return true;
    });
    if (!command->launch) continue;
    Launches& launches = launches_[use.object->storage];
    launches.may_have_written |= possible.may_write;
    if (reads) launches.last_reader = command;
  }
}

void HostChanges::report(const HostChange& change, const Command& reader) {
  HostFault fault{
      Cause::host_race,
      cat("the host changed the memory behind ", change.object->name(), " within ",
          change.bytes.text(), " without a map, ",
          change.during_launches ? "before it had waited for " : "ahead of ", reader.text(),
          "; with CL_MEM_USE_HOST_PTR, a device may work on a copy of its own"),
      "Change the memory only between a clEnqueueMapBuffer for writing and its unmap, or send the "
      "change with clEnqueueWriteBuffer.",
      {*change.object->created}};
  reader.add_to(fault);
  services_.report(std::move(fault));
}

}  // namespace clshadow::host
