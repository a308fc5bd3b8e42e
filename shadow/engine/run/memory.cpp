#include "shadow/engine/run/memory.h"

#include <algorithm>

namespace clshadow::engine {
namespace {

using Kind = Sighting::Kind;

[[noreturn]] void abandon_at(Group& group, Kind kind, uint64_t site, uint32_t object,
                             uint64_t offset, uint64_t count = 0) {
  if (Sighting* sighting = group.note(kind, site, object)) {
    sighting->offset = static_cast<int64_t>(offset);
    sighting->count = count;
  }
  group.abandon();
}

// `offset` counts from the object's own pointer.
Span check_place(Group& group, uint64_t site, uint32_t object, uint64_t offset) {
  const Site& facts = group.site(site);
  const Space space = group.launch.kernel.objects[object].variable.space;
  const ObjectState& state = group.objects[object];
  const uint64_t position = state.start + offset;
  if (state.size == 0 && space != Space::local)
    abandon_at(group, Kind::null_pointer, site, object, 0);
  if (position > state.size || state.size - position < facts.bytes)
    abandon_at(group, Kind::outside, site, object, offset);
  if ((position & (facts.alignment - 1)) != 0)
    abandon_at(group, Kind::misaligned, site, object, offset, facts.alignment);
  if (space == Space::constant && facts.action != Step::Action::read)
    abandon_at(group, Kind::constant_write, site, object, offset);
  return {object, position, facts.bytes};
}

void reject_strays(Group& group, uint64_t site, uint64_t address) {
  if (object_at(address) == kNullObject)
    abandon_at(group, Kind::null_pointer, site, kNullObject, 0);
  if (object_at(address) == kUnsetObject)
    abandon_at(group, Kind::unset_pointer, site, kNullObject, 0);
}

void fill_in_unset(Group& group, uint64_t site, const Span& span, const char* unset, char* value) {
  const char* first = std::find_if(unset, unset + span.bytes, [](char byte) { return byte != 0; });
  if (first == unset + span.bytes) return;
  if (Sighting* sighting = group.note(Kind::unset, site, span.object))
    sighting->offset = static_cast<int64_t>(span.position) + (first - unset);
  const uint64_t bits = group.open_bits(site);
  for (size_t i = 0; i < span.bytes; ++i)
    if (unset[i] != 0) value[i] = static_cast<char>(bits >> (8 * (i % 8)));
}

void write_bytes(Group& group, uint64_t site, const Span& to, uint32_t actor, const char* value) {
  if (group.cells[to.object].writes && group.site(site).stamp != 0)
    return check_and_write(group, site, to, actor, value);
  // Only a made-up pointer gets to shared memory that the site was not known to reach.
  if (!group.launch.kernel.objects[to.object].private_offset)
    abandon_at(group, Kind::wild_pointer, site, kNullObject, 0);
  const ObjectState state = state_of(group, to.object);
  std::memmove(state.data + to.position, value, to.bytes);
  std::memset(state.unset + to.position, 0, to.bytes);
}

// A compiler may give an older value for a read that breaks a rule on aliasing.
void open_if_aliased(Group& group, uint64_t site, char* value) {
  if (!group.aliasing.take_breach()) return;
  const uint64_t bits = group.open_bits(site);
  for (size_t i = 0; i < group.site(site).bytes; ++i)
    value[i] = static_cast<char>(static_cast<uint8_t>(value[i]) ^ bits >> (8 * (i % 8)));
}

char* spare_bytes(size_t size) {
  thread_local std::vector<char> spare;
  if (spare.size() < size) spare.resize(size);
  return spare.data();
}

void order_by_atomic(Group& group, const Site& site, const Span& span, bool has_changed) {
  HandOvers& hand_overs = *group.launch.hand_overs;
  const uint32_t storage = group.launch.kernel.objects[span.object].storage;
  // Each group has local memory of its own.
  const uint64_t location =
      (address_of(storage) + span.position) ^
      (group.cells[span.object].is_local ? (group.number + 1) * 0x9e3779b97f4a7c15 : 0);
  HandOvers::Event& event = group.item->event;
  if (site.acquires) event = hand_overs.acquire(event, location);
  // No other work-item can tell that an atomic which changed nothing has happened.
  if (!site.releases || !has_changed) return;
  group.advance_clock();
  event = hand_overs.pass(event, group.moment_of(*group.item));
  hand_overs.release(event, location);
}

}  // namespace

ObjectState state_of(const Group& group, uint32_t object) {
  ObjectState state = group.objects[object];
  if (const std::optional<uint64_t>& offset = group.launch.kernel.objects[object].private_offset) {
    state.data = group.item->variables + *offset;
    state.unset = state.data + state.size;
  }
  return state;
}

// Whether it is more likely an address of the application's process than an overrun of ours. A heap
// lies near our null pointer, and mapped memory just under the end of user space.
static bool may_be_applications(uint64_t address) {
  constexpr uint64_t kFar = uint64_t{1} << 36;
  constexpr uint64_t kNear = uint64_t{1} << 22;
  constexpr uint64_t kEndOfUserSpace = uint64_t{1} << 47;
  const uint64_t start = address_of(object_at(address));
  const uint64_t reach = start == 0 || start == kEndOfUserSpace ? kNear : kFar;
  return address - start + reach > (start == kEndOfUserSpace ? reach + kFar : 2 * reach);
}

Span locate(Group& group, uint64_t site, uint64_t address) {
  if (group.launch.may_hold_pointers && may_be_applications(address)) {
    const std::optional<AddressMap::Hit> hit = group.launch.recorded.find(address);
    const bool is_encoded =
        hit && hit->offset < group.launch.job.launch.allocations[hit->place].before.size();
    if (!is_encoded) group.launch.left_recording = true;
    group.gap = is_encoded ? "the kernel follows a pointer that it has encoded"
                           : "the kernel follows a pointer to memory that was not recorded";
    group.abandon();
  }
  reject_strays(group, site, address);
  const uint64_t number = object_at(address);
  const auto object = static_cast<uint32_t>(number);
  const uint32_t settled = group.site(site).object;
  if (number >= group.launch.kernel.objects.size() || !state_of(group, object).data)
    abandon_at(group, Kind::wild_pointer, site, settled, 0);
  // Two arguments may share an address, and the report should use the kernel's name for it.
  const uint32_t named =
      settled != kNullObject && group.objects[settled].data == group.objects[object].data ? settled
                                                                                          : object;
  const Span span =
      check_place(group, site, named, address - address_of(object) - group.objects[named].start);
  if (group.launch.trace) group.launch.trace->note(named, site, span.position, span.bytes);
  if (group.launch.kernel.watches_aliases_of(named))
    group.aliasing.note(group, site, named, span.position);
  return span;
}

void read_bytes(Group& group, uint64_t site, const Span& from, char* value) {
  check_read(group, site, from, current_actor(group));
  const ObjectState state = state_of(group, from.object);
  std::memcpy(value, state.data + from.position, from.bytes);
  if (state.unset) fill_in_unset(group, site, from, state.unset + from.position, value);
}

void copy_bytes(Group& group, uint64_t read_site, const Span& from, const Span& to,
                uint32_t actor) {
  check_read(group, read_site, from, actor);
  const ObjectState source = state_of(group, from.object);
  const ObjectState target = state_of(group, to.object);
  char* value = spare_bytes(2 * from.bytes);
  char* unset = value + from.bytes;
  std::memcpy(value, source.data + from.position, from.bytes);
  if (source.unset) {
    std::memcpy(unset, source.unset + from.position, from.bytes);
    for (size_t i = 0; i < from.bytes; ++i) value[i] = unset[i] != 0 ? '\0' : value[i];
    if (!target.unset) fill_in_unset(group, read_site, from, unset, value);
  }
  write_bytes(group, read_site + 1, to, actor, value);
  if (source.unset && target.unset) std::memcpy(target.unset + to.position, unset, to.bytes);
}

void hook::read(GroupState* state, uint64_t site, uint64_t offset) {
  Group& group = group_of(state);
  const Site& facts = group.site(site);
  check_read(group, site, {facts.object, offset, facts.bytes}, current_actor(group));
}

void hook::write(GroupState* state, uint64_t site, uint64_t offset, const char* value) {
  Group& group = group_of(state);
  const Site& facts = group.site(site);
  check_and_write(group, site, {facts.object, offset, facts.bytes}, current_actor(group), value);
}

void hook::load(GroupState* state, uint64_t site, uint64_t address, char* value) {
  Group& group = group_of(state);
  read_bytes(group, site, locate(group, site, address), value);
  open_if_aliased(group, site, value);
}

void hook::store(GroupState* state, uint64_t site, uint64_t address, const char* value) {
  Group& group = group_of(state);
  write_bytes(group, site, locate(group, site, address), current_actor(group), value);
}

void hook::fill(GroupState* state, uint64_t site, uint64_t address, uint64_t byte) {
  const uint32_t bytes = group_of(state).site(site).bytes;
  store(state, site, address,
        static_cast<char*>(std::memset(spare_bytes(bytes), static_cast<int>(byte), bytes)));
}

void hook::copy(GroupState* state, uint64_t site, uint64_t to, uint64_t from) {
  Group& group = group_of(state);
  const Span source = locate(group, site, from);
  copy_bytes(group, site, source, locate(group, site + 1, to), current_actor(group));
}

uint64_t hook::atomic(GroupState* state, uint64_t site, uint64_t address, uint64_t operand,
                      uint64_t expected) {
  Group& group = group_of(state);
  const Site& facts = group.site(site);
  const Span span = locate(group, site, address);
  if (!group.cells[span.object].atomics) {
    group.gap = "an atomic function is used on private memory";
    group.abandon();
  }
  if (const ObjectState& memory = group.objects[span.object]; memory.unset) {
    // An exchange whose result is not used only stores.
    if (facts.operation != Operation::exchange || facts.acquires)
      fill_in_unset(group, site, span, memory.unset + span.position, memory.data + span.position);
    std::memset(memory.unset + span.position, 0, span.bytes);
  }
  const bool had_changed = std::exchange(group.changed_memory, false);
  const uint64_t old = check_and_update(group, site, span, operand, expected);
  if (!group.changed_memory) ++group.polls;
  if (group.launch.hand_overs) order_by_atomic(group, facts, span, group.changed_memory);
  group.changed_memory |= had_changed;
  return old;
}

uint64_t hook::space_of(GroupState* state, uint64_t address) {
  const std::vector<Object>& objects = group_of(state).launch.kernel.objects;
  const uint64_t object = object_at(address);
  return static_cast<uint64_t>(object < objects.size() ? objects[object].variable.space
                                                       : Space::generic);
}

void hook::fail(GroupState* state, uint64_t site, uint64_t offset) {
  Group& group = group_of(state);
  const Site& facts = group.site(site);
  if (facts.kind == Kind::outside) {
    if (object_at(offset) != 0) reject_strays(group, site, address_of(facts.object) + offset);
    check_place(group, site, facts.object, offset);
  }
  abandon_at(group, facts.kind, site, facts.object, offset, facts.count);
}

uint64_t hook::open_value(GroupState* state, uint64_t site, uint64_t offset) {
  Group& group = group_of(state);
  const Site& facts = group.site(site);
  if (Sighting* sighting = group.note(facts.kind, site, facts.object))
    sighting->offset = static_cast<int64_t>(offset);
  return group.open_bits(site);
}

}  // namespace clshadow::engine
