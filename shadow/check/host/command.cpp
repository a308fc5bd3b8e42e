#include "shadow/check/host/command.h"

#include "shadow/diagnose/citation.h"
#include "shadow/model/text.h"

namespace clshadow::host {

// A pointer into the middle of an allocation can reach all of it, and its use says so.
Argument Command::view_of(const Use& use) const {
  Argument view = data->operand(use.argument);
  if (view.kind == Argument::Kind::memory &&
      use.area.size() == data->allocations[view.allocation].before.size())
    return data->operand(data->arguments.size() + view.allocation);
  return view;
}

PointerUse Command::possible(const Use& use) const {
  using UseKind = Use::Kind;
  if (use.kind != UseKind::argument)
    return {use.kind == UseKind::read || use.kind == UseKind::unknown,
            use.kind != UseKind::read && use.kind != UseKind::migrate};
  if (use.is_reachable || !checked.kernel ||
      use.argument >= checked.kernel->model->facts().parameters.size())
    return {};
  const Parameter& parameter = checked.kernel->model->facts().parameters[use.argument];
  return {parameter.use.may_read, parameter.use.may_write && parameter.space != Space::constant};
}

std::vector<Access> Command::accesses(const Use& use) const {
  if (use.kind == Use::Kind::migrate || use.kind == Use::Kind::unknown) return {};
  if (use.kind != Use::Kind::argument)
    return {
        {use.kind == Use::Kind::read ? Step::Action::read : Step::Action::write, use.area.bytes()}};
  return accesses_in(touches, use);
}

std::vector<Access> accesses_in(const std::vector<Touch>& touches, const Use& use) {
  std::vector<Access> all;
  for (const Touch& touch : touches)
    if (touch.argument == use.argument)
      all.push_back({touch.action, touch.bytes.moved_by(use.area.start),
                     touch.places.empty() ? std::nullopt : std::optional(touch.places[0])});
  return all;
}

std::string Command::text() const {
  return cat(launch ? cat("launch ", launch->number, " of `", launch->kernel, '`') : call->function,
             " on queue ", queue);
}

std::string Command::text_of(const Use& use, const ByteSet& bytes) const {
  std::string part = use.object->part_text(bytes);
  if (!checked.kernel) return part;
  if (use.is_reachable && use.argument >= checked.kernel->model->facts().parameters.size())
    return cat(part, " (behind a stored pointer)");
  return cat(part, " (`", checked.kernel->model->argument_name(use.argument), "`)");
}

void Command::add_to(HostFault& fault, const Access& access) const {
  fault.calls.push_back(*call);
  if (submitted) fault.calls.push_back(**submitted);
  if (!launch) return;
  fault.launches.push_back(*launch);
  fault.detail += '/' + launch->kernel;
  const std::optional<Place>& place = access.place;
  if (place)
    fault.evidence.push_back(cat("In launch ", launch->number, ", ", place->text(), " of `",
                                 launch->kernel, "` ", verb_for(access.action), " them."));
  // The lines are those of the last launch's kernel.
  add_citation(fault,
               place && checked.kernel ? cite(*checked.kernel->model, {*place}) : Citation());
}

const char* verb_for(Step::Action action) {
  if (action == Step::Action::atomic) return "atomically updates";
  return action == Step::Action::read ? "reads" : "writes";
}

std::vector<Access> HostServices::accesses(Command& command, const Use& use, const Call& other) {
  if (use.kind == Use::Kind::argument) {
    trace(command, other);
    if (command.untraced) note_gap(*command.untraced);
  }
  return command.accesses(use);
}

}  // namespace clshadow::host
