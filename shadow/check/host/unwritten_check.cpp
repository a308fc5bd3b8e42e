#include "shadow/check/host/unwritten_check.h"

#include "shadow/model/text.h"

namespace clshadow::host {

void UnwrittenCheck::forget(uint64_t storage) {
  unwritten_.forget(storage);
  tainted_.forget(storage);
  for (Unwritten& bit : fixed_) bit.forget(storage);
}

void UnwrittenCheck::check(const Command& command, const Memory& after) {
  if (command.launch) return check_launch(command, after);
  check_transfer(command);
  unwritten_.follow(command);
  tainted_.follow(command);
  for (Unwritten& bit : fixed_) bit.follow(command);
  for (const Use& use : command.uses)
    if (use.kind == Use::Kind::discard && !command.is_doubtful)
      unwritten_.replace(use, use.area.bytes(), {{}, use.object, command.call});
}

void UnwrittenCheck::check_transfer(const Command& command) {
  using Kind = HostCommand::Kind;
  if (command.is_doubtful || command.uses.empty()) return;
  const Use& use = command.uses[0];
  const bool fetches = command.kind == Kind::map
                           ? !command.invalidates
                           : command.kind == Kind::transfer && use.kind == Use::Kind::read;
  const ByteSet bytes = fetches ? tainted_.within(use) : ByteSet();
  if (bytes.empty()) return;
  HostFault& held = *tainted_.of(use.object->storage)->fault;
  HostFault fault = held;
  held.times = 0;
  fault.evidence.push_back(cat(command.text(), " then gives the host ",
                               use.object->part_text(bytes), ", computed from them."));
  tools_.services.report(std::move(fault));
}

UnwrittenCheck::Exposure UnwrittenCheck::exposure_of(const Command& launch, const Unwritten& kind) {
  Exposure exposure;
  for (const Use& use : launch.uses) {
    const PointerUse possible = launch.possible(use);
    ByteSet bytes = possible.may_read || possible.may_write ? kind.within(use) : ByteSet();
    if (bytes.empty()) continue;
    exposure.arguments.push_back({&use, std::move(bytes)});
    if (possible.may_read && !exposure.read) exposure.read = kind.source_of(use);
  }
  return exposure;
}

// A byte with fixed bits shows as computed even if it is left alone. That would count against a
// kernel that cannot have read it, or whose output may vary by itself.
void UnwrittenCheck::add_fixed_bits(const Command& launch, ExposedArgument& tainted) const {
  if (!launch.possible(*tainted.use).may_read ||
      launch.checked.kernel->model->facts().atomics_show_order)
    return;
  for (size_t bit = 0; bit < fixed_.size(); ++bit)
    tainted.fixed.at(bit) = fixed_.at(bit).within(*tainted.use).within(tainted.bytes);
}

void UnwrittenCheck::keep_fixed_bits(const Use& use, const PoisonRuns& runs) {
  const ByteSet copied = runs.copied(use);
  for (size_t bit = 0; bit < fixed_.size(); ++bit) {
    Unwritten& fixed = fixed_.at(bit);
    fixed.replace(use, runs.fixed(use, bit).united_with(fixed.within(use).within(copied)), {});
  }
}

void UnwrittenCheck::check_launch(const Command& launch, const Memory& after) {
  const Exposure unwritten = exposure_of(launch, unwritten_);
  const Exposure tainted = exposure_of(launch, tainted_);
  if (unwritten.arguments.empty() && tainted.arguments.empty()) return;
  std::optional<HostGap> gap = obstacle_to_runs(launch);
  if (!gap && launch.checked.agreement == CheckedLaunch::Agreement::none)
    gap = HostGap::kernel_not_traced;
  if (!gap && !launch.is_doubtful) {
    if (tools_.allowance.grants(launch, launch.call.get())) {
      const Clock::time_point start = Clock::now();
      const bool is_settled = experiment(launch, after, unwritten, tainted);
      tools_.allowance.charge(since(start));
      if (is_settled) return;
    } else {
      gap = HostGap::allowance;
    }
  }
  if (gap) tools_.services.note_gap(*gap);
  for (const Use& use : launch.uses) {
    if (!launch.possible(use).may_write) continue;
    unwritten_.mark_written(use);
    // A loop that goes on computing with tainted bytes does not clean them.
    if (!tainted.read) tainted_.mark_written(use);
  }
}

bool UnwrittenCheck::experiment(const Command& launch, const Memory& after,
                                const Exposure& unwritten, const Exposure& tainted) {
  std::vector<ExposedArgument> all = unwritten.arguments;
  for (const ExposedArgument& one : tainted.arguments)
    add_fixed_bits(launch, all.emplace_back(one));
  PoisonRuns runs(tools_, launch, all);
  const PoisonRuns::Finding found = runs.run(after);
  if (found == PoisonRuns::Finding::not_known) return false;

  Unwritten::State taint = tainted.read.value_or(Unwritten::State());
  if (found != PoisonRuns::Finding::copies) {
    // The first launch that computes with an object's unwritten bytes is the one to name.
    const bool is_new = unwritten.read && unwritten.read->origin != taint.origin;
    if (const auto culprit = is_new ? runs.culprit_among(unwritten.arguments) : std::nullopt)
      taint = {.origin = unwritten_.source_of(*culprit->use)->origin,
               .fault = std::make_shared<HostFault>(fault_of(launch, *culprit))};
    if (found == PoisonRuns::Finding::goes_astray && taint.fault) {
      tools_.services.report(*taint.fault);
      taint.fault->times = 0;
    }
    if (found == PoisonRuns::Finding::goes_astray || !taint.fault) return false;
  }
  for (const Use& use : launch.uses) {
    if (!launch.possible(use).may_write) continue;
    ByteSet copied = runs.copied(use);
    // What was unwritten and is so still is no copy of a tainted byte.
    ByteSet copied_taint = tainted.read ? copied : copied.within(tainted_.within(use));
    copied_taint.remove(unwritten_.within(use));
    copied.remove(copied_taint);
    if (const auto source = unwritten_.source_of(use); source || unwritten.read)
      unwritten_.replace(use, copied, source ? *source : *unwritten.read);
    if (const auto source = tainted_.source_of(use); source || taint.fault)
      tainted_.replace(use, copied_taint.united_with(runs.computed(use)),
                       taint.fault ? taint : *source);
    keep_fixed_bits(use, runs);
  }
  return true;
}

HostFault UnwrittenCheck::fault_of(const Command& launch, const Culprit& culprit) const {
  const Use& use = *culprit.use;
  const Unwritten::State& state = *unwritten_.of(use.object->storage);
  HostFault fault{Cause::uninitialized_read,
                  cat(launch.text(), " computes with ", launch.text_of(use, culprit.access.bytes),
                      ", which nothing has written"),
                  "Write or fill those bytes first: a new object holds anything, though many "
                  "drivers give zeros. A transfer's size counts bytes, not elements.",
                  {*state.origin->created}};
  if (state.partial_write) fault.calls.push_back(*state.partial_write);
  fault.detail = cat(use.argument);
  launch.add_to(fault, culprit.access);
  if (state.origin->storage != use.object->storage)
    fault.evidence.push_back(
        cat("They are a copy of unwritten bytes of ", state.origin->name(), '.'));
  fault.evidence.push_back(cat("On the shadow, with other contents there, ", culprit.effect, '.'));
  return fault;
}

}  // namespace clshadow::host
