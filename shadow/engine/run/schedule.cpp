#include "shadow/engine/run/schedule.h"

#include <algorithm>

#include "shadow/engine/run/copies.h"
#include "shadow/engine/run/group_functions.h"
#include "shadow/engine/run/memory.h"

namespace clshadow::engine {
namespace {

using Status = Item::Status;

// What became of the work-items in one round of turns.
struct Round {
  size_t yielded = 0;
  bool any_moved_on = false;
};

Round take_turns(Group& group) {
  const StepFunction step = group.launch.kernel.step;
  const bool reversed = group.launch.job.options.reversed;
  const size_t count = group.items.size();
  Item* const items = group.items.data();
  Round round;
  for (size_t i = 0; i < count; ++i) {
    Item& item = items[reversed ? count - 1 - i : i];
    if (item.status != Status::ready) continue;
    group.item = &item;
    group.polls = 0;
    item.site = step(&group, &item, group.frame_of(item));
    if (item.site != 0 && group.site(item.site).meeting == Meeting::yield) {
      ++round.yielded;
    } else {
      item.status = item.site == 0 ? Status::finished : Status::waiting;
      round.any_moved_on = true;
    }
  }
  return round;
}

[[noreturn]] void abandon_divergent(Group& group, std::span<Item> members) {
  group.item = &*std::ranges::find(members, Status::waiting, &Item::status);
  const uint32_t site = group.item->site;
  if (Sighting* sighting = group.note(Sighting::Kind::divergence, site)) {
    const Item& other =
        *std::ranges::find_if(members, [&](const Item& item) { return item.site != site; });
    sighting->other = group.launch.step_at(other.site, group.moment_of(other));
    sighting->count = static_cast<uint64_t>(std::ranges::count(members, site, &Item::site));
    sighting->bytes = members.size();
  }
  group.abandon();
}

void share_events(Group& group, std::span<Item> members, bool is_whole_group) {
  HandOvers& hand_overs = *group.launch.hand_overs;
  HandOvers::Event all = 0;
  HandOvers::Event previous = 0;
  for (const Item& item : members) {
    if (item.event != std::exchange(previous, item.event)) all = hand_overs.join(all, item.event);
    if (!is_whole_group) all = hand_overs.pass(all, group.moment_of(item));
  }
  if (is_whole_group)
    all = hand_overs.pass(all, {group.number, group.tick, group.launch.format.whole_group()});
  for (Item& item : members) item.event = all;
}

void hold_meeting(Group& group, uint32_t number, std::span<Item> members) {
  const Site& site = group.site(number);
  if (!site.in_sub_group) settle_copies(group);
  if (site.meeting == Meeting::wait_for_copies)
    finish_awaited_copies(group, number);
  else if (site.meeting != Meeting::barrier)
    work_out_results(site, number, members);
  group.advance_clock();
  if (site.in_sub_group) {
    group.sub_group_fence_ticks[members[0].local_linear_id / group.sub_group_width] = group.tick;
  } else {
    group.fence(site.fences ? *site.fences : static_cast<uint32_t>(members[0].operands->selector));
    if (site.meeting == Meeting::barrier) {
      group.last_barrier_tick = group.tick;
      group.last_barrier_site = number;
    }
  }
  if (group.launch.hand_overs) share_events(group, members, !site.in_sub_group);
  for (Item& item : members)
    if (item.site == number) item.status = Status::ready;
}

// True if some work-items can go on.
bool hold_sub_group_meeting(Group& group, std::span<Item> members) {
  if (std::ranges::count(members, Status::ready, &Item::status) > 0) return false;
  // Those that are further back in the code go first, and may yet join the others.
  uint32_t partial = 0;
  bool needs_everyone = false;
  for (const Item& item : members) {
    const Site& site = group.site(item.site);
    needs_everyone = needs_everyone || (site.in_sub_group && site.needs_everyone);
    if (site.in_sub_group && !site.needs_everyone && (partial == 0 || item.site < partial))
      partial = item.site;
  }
  if (partial == 0 && !needs_everyone) return false;
  if (partial == 0 &&
      std::ranges::count(members, members[0].site, &Item::site) != std::ssize(members))
    abandon_divergent(group, members);
  hold_meeting(group, partial != 0 ? partial : members[0].site, members);
  return true;
}

bool hold_sub_group_meetings(Group& group) {
  bool any = false;
  const std::span<Item> all(group.items);
  for (size_t first = 0; first < all.size(); first += group.sub_group_width)
    any |= hold_sub_group_meeting(
        group, all.subspan(first, std::min<size_t>(group.sub_group_width, all.size() - first)));
  return any;
}

GroupEnd run_rounds(Group& group) {
  for (;;) {
    if (stop_requested.load(std::memory_order_relaxed)) return GroupEnd::abandoned;
    group.changed_memory = false;
    const Round round = take_turns(group);
    if (group.launch.kernel.uses_sub_groups && hold_sub_group_meetings(group)) continue;
    if (round.yielded > 0) {
      if (!round.any_moved_on && !group.changed_memory) return GroupEnd::stalled;
      continue;
    }
    const uint32_t site = group.items[0].site;
    if (std::ranges::any_of(group.items, [&](const Item& item) { return item.site != site; }))
      abandon_divergent(group, group.items);
    if (site == 0) break;
    hold_meeting(group, site, group.items);
  }
  settle_copies(group);
  require_no_pending_copy(group);
  return GroupEnd::finished;
}

}  // namespace

GroupEnd run_group(Group& group) {
  // Compiled code has no tables to unwind an exception with.
  if (setjmp(group.exit) != 0) return GroupEnd::abandoned;
  return run_rounds(group);
}

uint64_t hook::should_yield(GroupState* state, uint64_t counts_as_poll) {
  constexpr uint32_t kMostPolls = 64;
  return (group_of(state).polls += counts_as_poll) >= kMostPolls ? 1 : 0;
}

void hook::stop(GroupState* state) { group_of(state).abandon(); }

}  // namespace clshadow::engine
