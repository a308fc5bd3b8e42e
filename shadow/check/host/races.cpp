#include "shadow/check/host/races.h"

#include <algorithm>
#include <ranges>

#include "shadow/check/host/conflict.h"
#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

bool comes_after(const Command& later, const Command& earlier) {
  return later.after.covers(earlier.tick) || (later.in_order && later.queue == earlier.queue);
}

// Whether whatever conflicts with the earlier use conflicts with the later one too.
bool stands_for(const Use& use, const Use& old) {
  if (use.kind == Use::Kind::argument) return false;
  if (use.kind == old.kind && use.area == old.area) return true;
  const ByteRange bounds = use.area.bounds();
  return use.kind == Use::Kind::write && bounds.size() == use.area.size() &&
         bounds.start <= old.area.start && old.area.bounds().end <= bounds.end;
}

bool is_known(const Command& launch) { return launch.data || !launch.touches.empty(); }

// A loop's launches would otherwise push out all else.
bool repeats(const Command& later, const Use& use, const Command& earlier, const Use& old) {
  return later.launch && !is_known(earlier) && later.call == earlier.call &&
         use.argument == old.argument && use.area == old.area &&
         later.checked.kernel == earlier.checked.kernel;
}

std::string what_would_order(const Command& earlier, const Command& later) {
  if (earlier.submitted && earlier.submitted == later.submitted && earlier.call != later.call)
    return "Put the first command's sync point in the second one's wait list, or record "
           "clCommandBarrierWithWaitListKHR between them. If they are of two runs, order those.";
  if (earlier.queue == later.queue)
    return "The queue is out of order. Put the first command's event in the second one's wait "
           "list, or clEnqueueBarrierWithWaitList between them.";
  return cat(
      "Put the first command's event in the second one's wait list, or wait for it or call "
      "clFinish on queue ",
      earlier.queue, " before the second is enqueued. A flush is not a wait.");
}

HostFault race_of(const Command& earlier, const Command& later, const Use& use,
                  const Conflict& conflict) {
  HostFault fault{Cause::command_race,
                  cat(later.text(), ' ', verb_for(conflict.later.action), ' ',
                      use.object->part_text(conflict.bytes), ", which ", earlier.text(), ' ',
                      verb_for(conflict.earlier.action), ", and nothing orders the two"),
                  what_would_order(earlier, later)};
  earlier.add_to(fault, conflict.earlier);
  later.add_to(fault, conflict.later);
  return fault;
}

}  // namespace

void Races::check(const SharedCommand& command) {
  if (command->is_doubtful) return;
  std::vector<const Call*> reported;
  for (const Use& use : command->uses) check_use(*command, use, reported);
  // The commands that meet an open map misuse it, and later ones meet its unmap.
  if (command->kind == HostCommand::Kind::map) return;
  for (const Use& use : command->uses) remember(command, use);
}

void Races::check_use(Command& command, const Use& use, std::vector<const Call*>& reported) {
  const auto found = histories_.find(use.object->storage);
  if (found == histories_.end()) return;
  const History& history = found->second;
  if (command.may_meet_others &&
      (!command.after.covers(history.forgotten_writes) ||
       (command.possible(use).may_write && !command.after.covers(history.forgotten_reads))))
    services_.note_gap(HostGap::too_concurrent);
  for (const auto& [earlier, old] : history.uses | std::views::reverse) {
    if (comes_after(command, *earlier) || std::ranges::count(reported, earlier->call.get()) > 0)
      continue;
    if (const auto conflict = conflict_between(*earlier, *old, command, use, services_)) {
      services_.report(race_of(*earlier, command, use, *conflict));
      reported.push_back(earlier->call.get());
    }
  }
}

void Races::remember(const SharedCommand& command, const Use& use) {
  if (const PointerUse possible = command->possible(use); !possible.may_read && !possible.may_write)
    return;
  History& history = histories_[use.object->storage];
  std::erase_if(history.uses, [&](const PastUse& past) {
    return past.command != command && comes_after(*command, *past.command) &&
           (stands_for(use, *past.use) || repeats(*command, use, *past.command, *past.use));
  });
  if (history.uses.size() == kMostUses) {
    const auto& [oldest, old] = history.uses.front();
    (oldest->possible(*old).may_write ? history.forgotten_writes : history.forgotten_reads)
        .add(oldest->tick);
    history.uses.pop_front();
  }
  history.uses.push_back({command, &use});
}

}  // namespace clshadow::host
