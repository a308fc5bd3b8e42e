#include "shadow/check/host/open_maps.h"

#include "shadow/check/host/conflict.h"
#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

HostFault misuse_of(const Command& map, const Command& command, const Use& use,
                    const Conflict& conflict) {
  HostFault fault{
      Cause::mapping_misuse,
      cat(command.text(), ' ', verb_for(conflict.later.action), ' ',
          use.object->part_text(conflict.bytes), " while ", map.text(), " has them mapped for ",
          map.uses[0].kind == Use::Kind::read ? "reading" : "writing"),
      "Call clEnqueueUnmapMemObject first, and order the command after it. A device with memory of "
      "its own exchanges data with the host only at the map and the unmap."};
  map.add_to(fault);
  command.add_to(fault, conflict.later);
  return fault;
}

}  // namespace

void OpenMaps::check(const SharedCommand& command) {
  using Kind = HostCommand::Kind;
  for (const Use& use : command->uses) {
    const uint64_t storage = use.object->storage;
    if (command->kind == Kind::map) {
      if (!command->is_doubtful) maps_[storage].push_back(command);
      continue;
    }
    const auto open = maps_.find(storage);
    if (open == maps_.end()) continue;
    if (command->kind == Kind::unmap) {
      std::erase_if(open->second,
                    [&](const auto& map) { return map->mapping == command->mapping; });
    } else if (!command->is_doubtful) {
      for (const SharedCommand& map : open->second)
        if (const auto conflict = conflict_between(*map, map->uses[0], *command, use, services_))
          services_.report(misuse_of(*map, *command, use, *conflict));
    }
  }
}

}  // namespace clshadow::host
