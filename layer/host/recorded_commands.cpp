#include "layer/host/recorded_commands.h"

#include "shadow/model/text.h"

namespace clshadow::host {

void RecordedCommands::add_arguments(UnplacedCommand& command, const LaunchCall& launch) const {
  const SharedCall& call = command.entry.call;
  const SharedObject kernel = watch_.objects.find(launch.kernel);
  command.entry.launch = {.kernel = kernel ? kernel->kernel_name : "", .range = range_of(launch)};
  if (!watch_.check_alive(kernel, call) || !kernel) return;
  for (uint32_t i = 0; i < kernel->arguments.size(); ++i) {
    const SharedObject& argument = kernel->arguments[i];
    if (!watch_.objects.is_gone(argument))
      command.add_use(argument, kWholeArgument, i);
    else if (!watch_.is_blind)
      watch_.journal.report(use_after_release(*argument, cat("argument ", i, " is still"), *call),
                            call);
  }
}

void RecordedCommands::add(const Request& request, const SharedCall& call,
                           std::span<const cl_uint> waits, const cl_uint* point) {
  Recorded step{{{request.kind, call}}, request.role};
  step.command.entry.in_order = queue_->order->in_order;
  if (request.launch)
    add_arguments(step.command, *request.launch);
  else
    step.command.add_parts(watch_, request);
  for (const cl_uint wait : waits) step.waits.push_back(places_.at(wait));
  if (point) places_[*point] = commands_.size();
  for (const auto& bytes : commands_.emplace_back(std::move(step)).command.storages) ++bytes->users;
}

void RecordedCommands::clear() {
  for (const Recorded& step : std::exchange(commands_, {}))
    for (const auto& bytes : step.command.storages) watch_.objects.leave(*bytes);
}

std::optional<RecordedCommands::Run> RecordedCommands::begin(const Request& request,
                                                             const SharedCall& call) const {
  Run run{request.queue ? watch_.objects.find(request.queue) : queue_};
  if (!run.queue) return std::nullopt;
  // The command buffer keeps its own queue alive.
  bool are_alive = !request.queue || watch_.check_alive(run.queue, call);
  run.before = watch_.order.before(
      *run.queue->order, points_awaited(watch_, request, call, are_alive), Order::Role::work);
  for (const Recorded& step : commands_) {
    const auto& command =
        run.commands.emplace_back(std::make_shared<UnplacedCommand>(step.command));
    command->entry.submitted = call;
    command->set_queue(watch_, *run.queue);
    command->take_storages(watch_, run.before.unplaced.empty());
  }
  return run;
}

SharedPoint RecordedCommands::commit(Run run, std::span<const LaunchReceipt> receipts) const {
  using Role = Order::Role;
  Order& order = watch_.order;
  QueueOrder inner{.in_order = queue_->order->in_order};
  const SharedPoint start = order.add(inner, std::move(run.before), Role::barrier, nullptr);
  std::vector<SharedPoint> points;
  for (size_t i = 0; i < run.commands.size(); ++i) {
    const Recorded& step = commands_.at(i);
    if (std::optional<LaunchNote>& note = run.commands[i]->entry.launch) {
      if (receipts.empty()) throw std::out_of_range("a launch has no receipt");
      receipts.front().fill_in(*note);
      receipts = receipts.subspan(1);
    }
    std::vector<SharedPoint> waits;
    for (const size_t place : step.waits) waits.push_back(points.at(place));
    Frontier before = order.before(inner, waits, step.role);
    before.is_cancelled |= start->is_cancelled;
    points.push_back(add_to_order(watch_, run.commands[i], inner, std::move(before), step.role));
  }
  inner.all.is_cancelled = start->is_cancelled;
  return order.add(*run.queue->order, std::move(inner.all), Role::marker, nullptr);
}

}  // namespace clshadow::host
