#include "layer/host/watched_command.h"

#include "layer/host/refusals.h"
#include "layer/objects/memory_state.h"
#include "shadow/model/text.h"

namespace clshadow::host {

using CommandKind = HostCommand::Kind;

// What waits with a command for its place.
struct WatchedCommand::Unplaced {
  HostCommand entry;
  // One for each of the entry's uses.
  std::vector<std::shared_ptr<Bytes>> storages;
  std::vector<HostChange> changes;
  std::optional<Loan> loan;
  // What an unmap ends.
  std::optional<OpenMap> map;

  // Gives back what `prepare_storages` took.
  void leave_storages(Watch& watch, const std::vector<uint64_t>& numbers) {
    for (size_t i = 0; i < storages.size(); ++i) {
      if (storages[i]->host_pointer) --storages[i]->host_pointer->holds;
      watch.objects.leave(*storages[i], numbers[i]);
    }
  }

  [[nodiscard]] std::vector<uint64_t> storage_numbers() const {
    std::vector<uint64_t> numbers;
    for (const Use& use : entry.uses) numbers.push_back(use.object->storage);
    return numbers;
  }

  void place(Watch& watch, const Point& point) {
    if (point.tick.count == 0) watch.stop_watching_host_memory(HostGap::too_concurrent);
    entry.tick = point.tick;
    entry.after = point.after;
    entry.is_doubtful |= point.is_cancelled || point.tick.count == 0 || watch.is_blind;
    if (map) watch.loans.before_unmap(map->number, map->host_area.bounds(), entry.call);
    if (map && map->writes && storages[0]->host_pointer) --storages[0]->host_pointer->holds;
    if (loan) watch.loans.add(std::move(*loan), point, entry.in_order);
    for (HostChange& change : changes) watch.journal.tell(std::move(change));
    const std::vector<uint64_t> numbers = storage_numbers();
    watch.journal.tell(std::move(entry));
    leave_storages(watch, numbers);
  }
};

WatchedCommand::WatchedCommand(const Request& request) noexcept
    : request_(request), watch_(watch()), call_(watch_ ? watch_->call(request.function) : nullptr) {
  if (!call_) return;
  std::optional<ByteRange> host_side;
  watch_->locked([&] {
    begin();
    if (command_ && command_->loan) host_side = command_->loan->area.bounds();
  });
  if (!host_side) return;
  quietly([&] {
    watch_->blocks.check(call_, *host_side);
    watch_->journal.catch_up();
  });
}

bool WatchedCommand::check_alive(const SharedObject& object) {
  const bool is_alive = watch_->check_alive(object, call_);
  uses_released_ |= !is_alive;
  return is_alive;
}

void WatchedCommand::begin() {
  queue_ = watch_->objects.find(request_.queue);
  check_alive(queue_);
  if (!queue_) return;
  std::vector<SharedPoint> waits;
  for (cl_uint i = 0; request_.wait_list && i < request_.wait_count; ++i) {
    const SharedObject event = watch_->objects.find(request_.wait_list[i]);
    check_alive(event);
    waits.push_back(event ? event->point : nullptr);
  }
  before_ = watch_->order.before(*queue_->order, waits, request_.role);
  command_ = std::make_shared<Unplaced>(Unplaced{
      {.kind = request_.kind,
       .call = call_,
       .queue = queue_->number,
       .in_order = queue_->order->in_order,
       .may_meet_others = watch_->objects.has_unordered_queues(),
       .asked = {questions().group_size, questions().local_memory, questions().constant_memory}}});
  if (request_.launch)
    add_arguments();
  else if (request_.kind == CommandKind::unmap)
    add_unmap();
  else
    add_parts();
  if (request_.kind == CommandKind::transfer) add_host_side();
  prepare_storages();
}

void WatchedCommand::add_use(const SharedObject& object, const Part& part, uint32_t argument) {
  if (!object || !object->bytes) return;
  std::vector<Use>& uses = command_->entry.uses;
  std::optional<Area> area = area_of(part, *object->memory, uses.empty() ? 0 : uses[0].area.size());
  if (!area) return;
  area->start += object->memory->offset;
  uses.push_back({part.kind, object->memory, *area, argument});
  command_->storages.push_back(object->bytes);
}

void WatchedCommand::add_parts() {
  std::array<Part, 2> parts = request_.parts;
  const bool is_swapped = parts[0].unit == Part::Unit::as_other_part;
  if (is_swapped) std::swap(parts[0], parts[1]);
  for (const Part& part : parts) {
    const SharedObject object = watch_->objects.find(part.memory);
    if (!check_alive(object)) continue;
    const size_t known = command_->storages.size();
    add_use(object, part);
    // The driver may yet take what we cannot place, and then it could be anywhere.
    if (part.kind == Use::Kind::write && command_->storages.size() == known) {
      add_use(object, {.kind = part.kind, .unit = Part::Unit::whole});
      is_vague_ = true;
    }
  }
  if (is_swapped) {
    std::ranges::reverse(command_->entry.uses);
    std::ranges::reverse(command_->storages);
  }
  for (cl_mem memory : request_.others)
    if (const SharedObject object = watch_->objects.find(memory); check_alive(object))
      add_use(object, {.kind = request_.use_of_others, .unit = Part::Unit::whole});
}

void WatchedCommand::add_arguments() {
  const SharedObject kernel = watch_->objects.find(request_.launch->kernel);
  if (!check_alive(kernel) || !kernel) return;
  const LaunchNote& note = command_->entry.launch.emplace(LaunchNote{
      watch_->recorder.ledger().launches, kernel->kernel_name, range_of(*request_.launch)});
  for (uint32_t i = 0; i < kernel->arguments.size(); ++i) {
    const auto& [argument, offset] = kernel->arguments[i];
    if (!watch_->objects.is_gone(argument)) {
      Part part{.kind = Use::Kind::argument,
                .unit = offset == 0 ? Part::Unit::whole : Part::Unit::bytes};
      if (offset != 0) part.box = Box::of(offset, argument->memory->size - offset);
      add_use(argument, part, i);
      continue;
    }
    uses_released_ = true;
    if (watch_->is_blind) continue;
    HostFault fault = use_after_release(*argument, cat("argument ", i, " is still"), *call_);
    fault.launches = {note};
    fault.is_forecast = true;
    watch_->journal.report(forecasts_.emplace_back(std::move(fault)), call_);
  }
}

void WatchedCommand::add_host_side() {
  if (!request_.host_box || command_->entry.uses.empty() || is_vague_) return;
  const Use& use = command_->entry.uses[0];
  const auto area = host_area_of(request_.host, *request_.host_box, use.area, *use.object);
  const bool is_upload = use.kind == Use::Kind::write;
  if (!area) {
    if (!is_upload && request_.host) watch_->stop_watching_host_memory(HostGap::other_writers);
    return;
  }
  const ByteRange addresses = area->bounds();
  if (!is_upload) watch_->loans.before_runtime_writes(addresses);
  if (!request_.blocks) watch_->blocks.watch(addresses.start);
  command_->loan = {.kind = is_upload ? Loan::Kind::upload : Loan::Kind::download,
                    .area = *area,
                    .call = call_,
                    .object = use.object,
                    .queue = queue_->number,
                    .is_blocking = request_.blocks,
                    .is_shared = is_upload && !request_.blocks &&
                                 (watch_->host_pointers.owns_any_of(addresses) ||
                                  find_addressed(request_.host) != nullptr)};
}

void WatchedCommand::add_unmap() {
  const SharedObject object = watch_->objects.find(request_.parts[0].memory);
  if (!check_alive(object) || !object || !object->bytes) return;
  const std::vector<OpenMap>& maps = object->bytes->maps;
  const auto map = std::find_if(maps.rbegin(), maps.rend(), [&](const OpenMap& open) {
    return open.object == object->number &&
           open.host_area.start == reinterpret_cast<uintptr_t>(request_.host);
  });
  if (map == maps.rend()) return;
  command_->map = *map;
  command_->entry.mapping = map->number;
  command_->entry.uses.push_back(
      {map->writes ? Use::Kind::write : Use::Kind::read, object->memory, map->area});
  command_->storages.push_back(object->bytes);
  watch_->loans.before_unmap(map->number, map->host_area.bounds(), call_);
}

void WatchedCommand::prepare_storages() {
  using Access = HostPointers::Access;
  const bool is_mapping = request_.kind == CommandKind::map || request_.kind == CommandKind::unmap;
  // Behind a user event, the host may still prepare the memory.
  const bool may_start = before_.unplaced.empty();
  for (size_t i = 0; i < command_->storages.size(); ++i) {
    const Use& use = command_->entry.uses[i];
    Bytes& bytes = *command_->storages[i];
    ++bytes.users;
    if (use.kind != Use::Kind::read && !bytes.maps.empty())
      watch_->loans.before_command_writes(use.object->storage);
    if (!bytes.host_pointer) continue;
    const Access access = !may_start || is_mapping      ? Access::other
                          : request_.launch             ? Access::launch
                          : use.kind == Use::Kind::read ? Access::read
                                                        : Access::other;
    if (auto change = watch_->host_pointers.before_use(*bytes.host_pointer, access, call_))
      command_->changes.push_back(std::move(*change));
  }
}

void WatchedCommand::open_map() {
  constexpr size_t kMostOpen = 256;
  if (command_->storages.empty()) return;
  const Use& use = command_->entry.uses[0];
  Bytes& bytes = *command_->storages[0];
  const bool writes = use.kind == Use::Kind::write;
  const auto area = host_area_of(request_.host, *request_.host_box, use.area, *use.object);
  if (bytes.maps.size() == kMostOpen) {
    is_vague_ = true;
    return watch_->stop_watching_host_memory(HostGap::too_concurrent);
  }
  command_->entry.invalidates = request_.invalidates;
  command_->entry.mapping = ++watch_->maps_made;
  bytes.maps.push_back({watch_->maps_made, use.object->number, use.area,
                        area.value_or(Area::of(reinterpret_cast<uintptr_t>(request_.host), 1)),
                        writes});
  if (writes && bytes.host_pointer) ++bytes.host_pointer->holds;
  command_->loan = {.kind = writes ? Loan::Kind::write_map : Loan::Kind::read_map,
                    .area = bytes.maps.back().host_area,
                    .call = call_,
                    .object = use.object,
                    .queue = queue_->number,
                    .mapping = watch_->maps_made,
                    .storage_uses = bytes.uses,
                    .is_shared = std::ranges::any_of(bytes.maps, &OpenMap::writes)};
}

void WatchedCommand::commit() {
  HostCommand& entry = command_->entry;
  if (request_.kind == CommandKind::map) open_map();
  if (command_->map)
    std::erase_if(command_->storages[0]->maps,
                  [&](const OpenMap& open) { return open.number == entry.mapping; });
  if (const LaunchReceipt* receipt = request_.launch ? request_.launch->receipt : nullptr;
      receipt && entry.launch && receipt->number) {
    entry.launch->number = *receipt->number;
    entry.launch->ticket = receipt->ticket;
    entry.launch->skip = receipt->skip;
    for (HostFault& fault : forecasts_) {
      fault.launches = {*entry.launch};
      fault.is_forecast = false;
      fault.times = 0;
      watch_->journal.tell(std::move(fault));
    }
  } else if (request_.launch) {
    // It runs no work-item.
    entry.launch.reset();
    is_vague_ = true;
  }
  entry.is_doubtful = is_vague_;

  std::function<void(const Point&)> on_placed;
  if (request_.role == Order::Role::work)
    on_placed = [&watch = *watch_, command = command_](const Point& point) {
      command->place(watch, point);
    };
  const SharedPoint point =
      watch_->order.add(*queue_->order, std::move(before_), request_.role, std::move(on_placed));
  for (const auto& bytes : command_->storages) bytes->uses->add(point);
  if (request_.event)
    watch_->objects.add(Object::Kind::event, *request_.event, call_)->point = point;
  if (request_.blocks) watch_->learn(point);
}

void WatchedCommand::refuse(cl_int status) {
  if (command_)
    watch_->locked([&] { command_->leave_storages(*watch_, command_->storage_numbers()); });
  // An event's failure is no fault of this call's.
  if (uses_released_ || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
      request_.role != Order::Role::work)
    return;
  report_refusal(*watch_, request_, status);
}

void WatchedCommand::end(cl_int status) noexcept {
  if (!call_) return;
  if (status != CL_SUCCESS)
    quietly([&] { refuse(status); });
  else
    watch_->locked([&] { command_ ? commit() : watch_->lose_sight(); });
}

}  // namespace clshadow::host
