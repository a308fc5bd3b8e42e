#include "layer/host/watched_command.h"

#include "layer/host/refusals.h"
#include "layer/objects/memory_state.h"
#include "shadow/model/text.h"

namespace clshadow::host {

using CommandKind = HostCommand::Kind;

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
  are_alive_ &= is_alive;
  return is_alive;
}

void WatchedCommand::begin() {
  queue_ = watch_->objects.find(request_.queue);
  check_alive(queue_);
  if (!queue_) return;
  before_ = watch_->order.before(
      *queue_->order, points_awaited(*watch_, request_, call_, are_alive_), request_.role);
  command_ = std::make_shared<UnplacedCommand>(UnplacedCommand{{request_.kind, call_}});
  command_->set_queue(*watch_, *queue_);
  if (request_.launch)
    add_arguments();
  else if (request_.kind == CommandKind::unmap)
    add_unmap();
  else
    are_alive_ &= command_->add_parts(*watch_, request_);
  if (request_.kind == CommandKind::transfer) add_host_side();
  command_->take_storages(*watch_, before_.unplaced.empty());
}

void WatchedCommand::add_arguments() {
  const SharedObject kernel = watch_->objects.find(request_.launch->kernel);
  if (!check_alive(kernel) || !kernel) return;
  const LaunchNote& note = command_->entry.launch.emplace(LaunchNote{
      watch_->recorder.ledger().launches, kernel->kernel_name, range_of(*request_.launch)});
  for (uint32_t i = 0; i < kernel->arguments.size(); ++i) {
    const SharedObject& argument = kernel->arguments[i];
    if (!watch_->objects.is_gone(argument)) {
      command_->add_use(argument, kWholeArgument, i);
      continue;
    }
    are_alive_ = false;
    if (watch_->is_blind) continue;
    HostFault fault = use_after_release(*argument, cat("argument ", i, " is still"), *call_);
    fault.launches = {note};
    fault.is_forecast = true;
    watch_->journal.report(forecasts_.emplace_back(std::move(fault)), call_);
  }
}

void WatchedCommand::add_host_side() {
  if (!request_.host_box || command_->entry.uses.empty() || command_->entry.is_doubtful) return;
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

void WatchedCommand::open_map() {
  constexpr size_t kMostOpen = 256;
  if (command_->storages.empty()) return;
  const Use& use = command_->entry.uses[0];
  Bytes& bytes = *command_->storages[0];
  const bool writes = use.kind == Use::Kind::write;
  const auto area = host_area_of(request_.host, *request_.host_box, use.area, *use.object);
  if (bytes.maps.size() == kMostOpen) {
    command_->entry.is_doubtful = true;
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
    receipt->fill_in(*entry.launch);
    for (HostFault& fault : forecasts_) {
      fault.launches = {*entry.launch};
      fault.is_forecast = false;
      fault.times = 0;
      watch_->journal.tell(std::move(fault));
    }
  } else if (request_.launch) {
    // It runs no work-item.
    entry.launch.reset();
    entry.is_doubtful = true;
  }
  const SharedPoint point =
      add_to_order(*watch_, command_, *queue_->order, std::move(before_), request_.role);
  if (request_.event)
    watch_->objects.add(Object::Kind::event, *request_.event, call_)->point = point;
  if (request_.blocks) watch_->learn(point);
}

void WatchedCommand::refuse(cl_int status) {
  if (command_) watch_->locked([&] { command_->leave_storages(*watch_); });
  // An event's failure is no fault of this call's.
  if (!are_alive_ || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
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
