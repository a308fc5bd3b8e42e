#include "layer/host/unplaced_command.h"

namespace clshadow::host {
namespace {

void place(Watch& watch, UnplacedCommand& command, const Point& point) {
  auto& [entry, storages, changes, loan, map] = command;
  if (point.tick.count == 0) watch.stop_watching_host_memory(HostGap::too_concurrent);
  entry.tick = point.tick;
  entry.after = point.after;
  entry.is_doubtful |= point.is_cancelled || point.tick.count == 0 || watch.is_blind;
  if (map) watch.loans.before_unmap(map->number, map->host_area.bounds(), entry.call);
  if (map && map->writes && storages[0]->host_pointer) --storages[0]->host_pointer->holds;
  if (loan) watch.loans.add(std::move(*loan), point, entry.in_order);
  for (HostChange& change : changes) watch.journal.tell(std::move(change));
  watch.journal.tell(std::move(entry));
  command.leave_storages(watch);
}

}  // namespace

void UnplacedCommand::add_use(const SharedObject& object, const Part& part, uint32_t argument) {
  if (!object || !object->bytes) return;
  if (part.kind == Use::Kind::argument && object->allocation)
    return add_use(object->allocation, part, argument);
  std::vector<Use>& uses = entry.uses;
  std::optional<Area> area = area_of(part, *object->memory, uses.empty() ? 0 : uses[0].area.size());
  if (!area) return;
  area->start += object->memory->offset;
  uses.push_back({part.kind, object->memory, *area, argument});
  storages.push_back(object->bytes);
}

bool UnplacedCommand::add_parts(Watch& watch, const Request& request) {
  bool are_alive = true;
  const auto living = [&](cl_mem memory) {
    SharedObject object = watch.objects.find(memory);
    if (watch.check_alive(object, entry.call)) return object;
    are_alive = false;
    return SharedObject();
  };
  std::array<Part, 2> parts = request.parts;
  const bool is_swapped = parts[0].unit == Part::Unit::as_other_part;
  if (is_swapped) std::swap(parts[0], parts[1]);
  for (const Part& part : parts) {
    const SharedObject object = living(part.memory);
    const size_t known = storages.size();
    add_use(object, part);
    // The driver may yet take what we cannot place, and then it could be anywhere.
    if (part.kind == Use::Kind::write && storages.size() == known) {
      add_use(object, {.kind = part.kind, .unit = Part::Unit::whole});
      entry.is_doubtful = true;
    }
  }
  if (is_swapped) {
    std::ranges::reverse(entry.uses);
    std::ranges::reverse(storages);
  }
  for (cl_mem memory : request.others)
    add_use(living(memory), {.kind = request.use_of_others, .unit = Part::Unit::whole});
  return are_alive;
}

void UnplacedCommand::set_queue(const Watch& watch, const Object& queue) {
  entry.queue = queue.number;
  entry.in_order &= queue.order->in_order;
  entry.may_meet_others = watch.objects.has_unordered_queues();
  entry.asked = {questions().group_size, questions().local_memory, questions().constant_memory};
}

void UnplacedCommand::take_storages(Watch& watch, bool may_start) {
  using Access = HostPointers::Access;
  using enum HostCommand::Kind;
  const bool is_mapping = entry.kind == map || entry.kind == unmap;
  for (size_t i = 0; i < storages.size(); ++i) {
    const Use& use = entry.uses[i];
    Bytes& bytes = *storages[i];
    ++bytes.users;
    if (use.kind != Use::Kind::read && !bytes.maps.empty())
      watch.loans.before_command_writes(use.object->storage);
    if (!bytes.host_pointer) continue;
    const Access access = !may_start || is_mapping      ? Access::other
                          : entry.kind == launch        ? Access::launch
                          : use.kind == Use::Kind::read ? Access::read
                                                        : Access::other;
    if (auto change = watch.host_pointers.before_use(*bytes.host_pointer, access, entry.call))
      changes.push_back(std::move(*change));
  }
}

void UnplacedCommand::leave_storages(Watch& watch) const {
  for (const auto& bytes : storages) {
    if (bytes->host_pointer) --bytes->host_pointer->holds;
    watch.objects.leave(*bytes);
  }
}

SharedPoint add_to_order(Watch& watch, const std::shared_ptr<UnplacedCommand>& command,
                         QueueOrder& queue, Frontier before, Order::Role role) {
  std::function<void(const Point&)> on_placed;
  if (role == Order::Role::work)
    on_placed = [&watch, command](const Point& point) { place(watch, *command, point); };
  SharedPoint point = watch.order.add(queue, std::move(before), role, std::move(on_placed));
  for (const auto& bytes : command->storages) bytes->uses->add(point);
  return point;
}

std::vector<SharedPoint> points_awaited(Watch& watch, const Request& request,
                                        const SharedCall& call, bool& are_alive) {
  std::vector<SharedPoint> waits;
  for (cl_uint i = 0; request.wait_list && i < request.wait_count; ++i) {
    const SharedObject event = watch.objects.find(request.wait_list[i]);
    are_alive &= watch.check_alive(event, call);
    waits.push_back(event ? event->point : nullptr);
  }
  return waits;
}

}  // namespace clshadow::host
