#include "shadow/check/host/host_checker.h"

#include "shadow/check/host/launch_rules.h"
#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

// Well within the launches whose count can still be changed.
constexpr size_t kMostWaiting = Tally::kRemembered / 4;

}  // namespace

HostChecker::HostChecker(const Settings& settings, Results& results, Drivers& drivers)
    : results_(results),
      allowance_(settings.mode == Mode::deep),
      tracer_(settings, drivers, allowance_),
      tools_{settings, drivers, allowance_, tracer_, *this} {}

void HostChecker::add(JournalEntry entry) {
  if (auto* fault = std::get_if<HostFault>(&entry)) return report(std::move(*fault));
  if (const auto* gap = std::get_if<HostGap>(&entry)) return results_.note_host(0, {*gap});
  if (const auto* transfer = std::get_if<StaticTransfer>(&entry)) {
    const auto variable = results_.variable_at(transfer->start);
    const uint64_t offset = variable ? transfer->start.offset - variable->start : 0;
    if (variable && transfer->size > variable->size - offset)
      report(host_overrun(*transfer->call, transfer->size, offset,
                          cat("the variable `", variable->name, '`'), variable->size));
    return;
  }
  if (const auto* command = std::get_if<HostCommand>(&entry);
      command && command->launch && !command->launch->skip)
    next_ticket_ = std::max(next_ticket_, command->launch->ticket + 1);
  waiting_.push_back(std::move(entry));
  advance(kMostWaiting);
}

void HostChecker::add_launch(uint64_t ticket, const Capture* capture, CheckedLaunch checked) {
  Arrival arrival{std::move(checked)};
  if (capture && arrival.checked.kernel) {
    arrival.launch = capture->launch;
    arrival.launch->range = arrival.checked.range;
    if (capture->outcome.completed()) arrival.after = capture->outcome.after;
  }
  arrivals_.emplace(ticket, std::move(arrival));
  advance(kMostWaiting);
  if (const auto early = arrivals_.find(ticket); early != arrivals_.end() && early->second.launch) {
    Arrival& held = early->second;
    held.after.clear();
    if (held_bytes_ == 0 ||
        held_bytes_ + held.launch->bytes() <= tools_.settings.memory_limit / 4) {
      held.launch = held.launch->detached();
      held_bytes_ += held.held_bytes = held.launch->bytes();
    } else {
      held.launch.reset();
    }
  }
  // A launch that the driver refused has no entry.
  if (arrivals_.size() > kMostWaiting)
    held_bytes_ -= arrivals_.extract(arrivals_.begin()).mapped().held_bytes;
}

void HostChecker::finish() { advance(0); }

void HostChecker::advance(size_t most_left) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    JournalEntry& entry = waiting_.front();
    if (auto* command = std::get_if<HostCommand>(&entry)) {
      Arrival arrival;
      if (command->launch && !command->launch->skip) {
        if (auto found = arrivals_.extract(command->launch->ticket))
          arrival = std::move(found.mapped());
        else if (waiting_.size() <= most_left)
          return;
      }
      held_bytes_ -= arrival.held_bytes;
      check(std::move(*command), std::move(arrival));
    } else if (auto* change = std::get_if<HostChange>(&entry)) {
      changes_.add(std::move(*change));
    } else if (const auto* born = std::get_if<StorageBorn>(&entry)) {
      unwritten_.add(born->object);
    } else if (const auto* address = std::get_if<StorageAddress>(&entry)) {
      addressed_.add(*address);
    } else {
      addressed_.forget(std::get<StorageLost>(entry));
      forget(std::get<StorageLost>(entry).storage);
    }
  }
}

void HostChecker::check(HostCommand entry, Arrival arrival) {
  const auto command = std::make_shared<Command>(
      Command{std::move(entry), std::move(arrival.checked), std::move(arrival.launch)});
  // Another thread may have set an argument while the launch was being enqueued.
  if (command->data && std::ranges::any_of(command->uses, [&](const Use& use) {
        const std::vector<Argument>& arguments = command->data->arguments;
        return use.argument >= arguments.size() ||
               arguments[use.argument].kind != Argument::Kind::memory ||
               command->view_of(use).size != use.area.size();
      }))
    command->data.reset();
  try {
    if (command->launch) follow_stored_pointers(*command);
    maps_.check(command);
    changes_.check(command);
    races_.check(command);
    if (command->launch && !command->is_doubtful) {
      check_access_flags(*command, *this);
      check_portability(*command, *this);
    }
    unwritten_.check(*command, arrival.after);
    for (const Use& use : command->uses)
      if (use.object->is_host_writable) unwritten_.forget(use.object->storage);
    tracer_.keep_or_drop(command, arrival.after);
  } catch (const std::exception& error) {
    results_.note("internal", cat("could not check ", command->text(), ": ", error.what()), true);
    command->data.reset();
    for (const Use& use : command->uses) unwritten_.forget(use.object->storage);
    note_gap(HostGap::kernel_not_traced);
  }
  results_.note_host(1, std::exchange(gaps_, {}));
}

void HostChecker::follow_stored_pointers(Command& launch) {
  if (auto fault = addressed_.use_of_freed(launch, tracer_, allowance_)) report(std::move(*fault));
  if (addressed_.add_reached(launch)) return;
  note_gap(HostGap::stored_pointers);
  for (const auto& [storage, address] : addressed_.addresses()) unwritten_.forget(storage);
}

void HostChecker::forget(uint64_t storage) {
  races_.forget(storage);
  maps_.forget(storage);
  changes_.forget(storage);
  unwritten_.forget(storage);
}

}  // namespace clshadow::host
