#include "shadow/engine/run/copies.h"

#include <algorithm>

#include "shadow/engine/run/memory.h"

namespace clshadow::engine {
namespace {

using Kind = Sighting::Kind;

// The work-items are at different sites, or give different arguments at one.
[[noreturn]] void abandon_divergent(Group& group, uint32_t site, uint32_t other_site,
                                    uint32_t other_item) {
  if (Sighting* sighting =
          group.note(site == other_site ? Kind::divergent_arguments : Kind::divergence, site)) {
    sighting->other = group.launch.step_at(other_site, {group.number, 0, other_item});
    sighting->step.action = Step::Action::copy;
  }
  group.abandon();
}

}  // namespace

uint64_t hook::start_copy(GroupState* state, uint64_t site, const CopyArguments* arguments) {
  Group& group = group_of(state);
  const auto at = static_cast<uint32_t>(site);
  if (const uint32_t index = group.item->copies++; index < group.recent_copies.size()) {
    const Group::Copy& first = group.recent_copies[index];
    if (first.site != at || first.arguments != *arguments)
      abandon_divergent(group, at, first.site, first.first_item);
    return first.event;
  }
  group.advance_clock();
  const Group::Copy copy{at, *arguments, arguments->event != 0 ? arguments->event : ++group.events,
                         group.tick, current_actor(group)};
  group.recent_copies.push_back(copy);
  group.pending_copies.push_back(copy);
  const uint64_t bytes = group.site(site).bytes;
  for (uint64_t i = 0; i < arguments->count; ++i) {
    const Span from = locate(group, site, arguments->from + i * arguments->from_stride * bytes);
    const Span to = locate(group, site + 1, arguments->to + i * arguments->to_stride * bytes);
    copy_bytes(group, site, from, to, group.launch.format.whole_group());
  }
  return copy.event;
}

void hook::await_events(GroupState* state, uint64_t site, uint64_t count, uint64_t list) {
  Group& group = group_of(state);
  group.awaited_events.clear();
  uint64_t digest = 0;
  for (uint64_t i = 0; i < count; ++i) {
    uint64_t event = 0;
    read_bytes(group, site, locate(group, site, list + i * sizeof event),
               reinterpret_cast<char*>(&event));
    if (event == 0 || event > group.events) {
      group.note(Kind::invalid_event, site);
      group.abandon();
    }
    group.awaited_events.push_back(event);
    digest = digest * 0x100000001b3 + event;
  }
  group.item->operands->selector = digest;
}

void settle_copies(Group& group) {
  if (group.recent_copies.empty()) return;
  for (Item& item : group.items) {
    if (item.copies < group.recent_copies.size()) {
      const Group::Copy& missed = group.recent_copies[item.copies];
      group.item = &group.items[missed.first_item];
      abandon_divergent(group, missed.site, item.site, static_cast<uint32_t>(item.local_linear_id));
    }
    item.copies = 0;
  }
  group.recent_copies.clear();
}

void finish_awaited_copies(Group& group, uint32_t site) {
  for (const Item& item : group.items)
    if (item.operands->selector != group.item->operands->selector)
      abandon_divergent(group, site, site, static_cast<uint32_t>(item.local_linear_id));
  std::erase_if(group.pending_copies, [&](const Group::Copy& copy) {
    return std::ranges::count(group.awaited_events, copy.event) > 0;
  });
}

void require_no_pending_copy(Group& group) {
  if (!group.pending_copies.empty()) group.note(Kind::unawaited_copy, group.pending_copies[0].site);
}

}  // namespace clshadow::engine
