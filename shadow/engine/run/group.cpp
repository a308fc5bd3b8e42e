#include "shadow/engine/run/group.h"

#include <algorithm>

#include "shadow/model/groups.h"

namespace clshadow::engine {

Group::Group(LaunchState& shared, Sightings& log)
    : launch(shared),
      sightings(log),
      sites(shared.kernel.sites.data()),
      cells(shared.cells),
      object_states_(shared.objects) {
  const Kernel& kernel = launch.kernel;
  enqueued_local_size = launch.range.local;
  groups = launch.range.groups();
  global_size = launch.range.global;
  global_offset = launch.range.offset;
  dimensions = launch.range.dimensions;
  sub_group_width = launch.sub_group_width;
  objects = object_states_.data();
  arguments = launch.arguments.data();
  const uint64_t at_once = kernel.has_meetings ? volume(enqueued_local_size) : 1;
  operands_.resize(at_once);
  frames_ = fresh_memory(at_once * kernel.frame_bytes);
  variables_ = fresh_memory(at_once * kernel.private_bytes);
  const auto allocate = [&](uint64_t bytes) { return cleared_.emplace_back(bytes).data(); };
  for (size_t i = 0; i < kernel.objects.size(); ++i) {
    if (kernel.objects[i].variable.space != Space::local) continue;
    objects[i].data = allocate(2 * objects[i].size);
    objects[i].unset = objects[i].data + objects[i].size;
    unset_.emplace_back(objects[i].unset, objects[i].size);
    cells[i] = launch.cells_for(kernel.objects[i], objects[i].size, allocate);
  }
}

void Group::place_items() {
  items.resize(volume(local_size));
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t slot = launch.kernel.has_meetings ? i : 0;
    items[i].local_id = group_at(i, local_size);
    items[i].local_linear_id = i;
    items[i].variables = variables_.data() + slot * launch.kernel.private_bytes;
    items[i].operands = &operands_[slot];
  }
}

void Group::start(uint64_t linear_id) {
  number = linear_id;
  group_id = group_at(number, groups);
  if (const Triple size = size_of_group(launch.range, group_id); size != local_size) {
    local_size = size;
    place_items();
  }
  Triple corner{};
  for (size_t d = 0; d < 3; ++d)
    corner[d] = global_offset[d] + group_id[d] * enqueued_local_size[d];
  for (Item& one : items) {
    for (size_t d = 0; d < 3; ++d) one.global_id[d] = corner[d] + one.local_id[d];
    one.resume = one.site = one.copies = one.event = 0;
    one.status = Item::Status::ready;
  }
  for (std::vector<char>& memory : cleared_) std::ranges::fill(memory, 0);
  for (const std::span<char> memory : unset_) std::ranges::fill(memory, '\xff');
  tick = last_barrier_tick = events = 0;
  first_stamp = stamp_now = launch.format.stamp_of({number});
  fenced = {};
  if (launch.kernel.uses_sub_groups)
    sub_group_fence_ticks.assign(items.size() / sub_group_width + 1, 0);
  recent_copies.clear();
  pending_copies.clear();
  gap = nullptr;
}

void Group::advance_clock() {
  if (++tick == launch.format.most_ticks()) {
    gap = "a group passes more barriers and atomics than the engine can count";
    abandon();
  }
  stamp_now = launch.format.stamp_of({number, tick});
  if (launch.hand_overs) launch.hand_overs->note_tick(number);
}

void Group::fence(uint32_t fences) {
  if ((fences & kGlobalFence) != 0) fenced[0] = stamp_now - first_stamp;
  if ((fences & kLocalFence) != 0) fenced[1] = stamp_now - first_stamp;
}

Sighting* Group::note(Sighting::Kind kind, uint64_t at_site, uint32_t object) {
  Sighting* sighting = sightings.note(kind, static_cast<uint32_t>(at_site), number);
  if (!sighting) return nullptr;
  const Site& facts = site(at_site);
  sighting->step = launch.step_at(sighting->site, moment_of(*item));
  sighting->bytes = facts.bytes;
  sighting->related = facts.related;
  if (object > kUnsetObject) {
    sighting->variable = launch.kernel.objects[object].variable;
    sighting->variable->size = objects[object].size - objects[object].start;
  }
  return sighting;
}

// As floats, the first two are NaN and huge. The last differs among work-items, so that it also
// meets the small numbers that a branch may test for. Each has bits in its lowest byte.
uint64_t Group::open_bits(uint64_t at_site) const {
  const Poison& poison = launch.job.options.poison;
  if (poison.pattern == 0 ||
      !(poison.sites.empty() || std::ranges::count(poison.sites, at_site) > 0))
    return 0;
  if (poison.pattern < Poison::kPatterns)
    return poison.pattern == 1 ? UINT64_MAX : 0x7e7e7e7e7e7e7e7e;
  const uint64_t choice = (number * 5 + item->local_linear_id) % 11;
  if (choice == 0) return 0xfefefefefefefefe;
  return (choice == 1 ? 0x3f800001 : choice - 1) * 0x100000001;
}

void Group::abandon() { std::longjmp(exit, 1); }

}  // namespace clshadow::engine
