#include "shadow/check/host/unwritten_reads.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow::host {

using Agreement = CheckedLaunch::Agreement;

const Argument& UnwrittenReads::view_of(const Use& use) const {
  return launch_.data->arguments[use.argument];
}

uint64_t UnwrittenReads::shift_of(const Use& use) const {
  return view_of(use).offset - use.area.start;
}

void UnwrittenReads::check() {
  for (const Use& use : launch_.uses) {
    const PointerUse possible = launch_.possible(use);
    if ((!possible.may_read && !possible.may_write) || unwritten_.within(use).empty()) continue;
    exposed_.push_back(&use);
    may_read_ |= possible.may_read;
  }
  if (exposed_.empty()) return;
  std::optional<HostGap> gap = obstacle_to_runs(launch_);
  if (!gap && launch_.checked.agreement == Agreement::none) gap = HostGap::kernel_not_traced;
  if (!gap && !launch_.is_doubtful) {
    if (tools_.allowance.grants(launch_, launch_.call.get())) {
      const Clock::time_point start = Clock::now();
      const bool is_settled = experiment();
      tools_.allowance.charge(since(start));
      if (is_settled) return;
    } else {
      gap = HostGap::allowance;
    }
  }
  if (gap) tools_.services.note_gap(*gap);
  for (const Use* use : exposed_)
    if (launch_.possible(*use).may_write) unwritten_.mark_written(*use);
}

bool UnwrittenReads::has_changed_every_word() const {
  for (size_t i = 0; i < bytes_.size() && !after_.empty(); ++i) {
    const char* before = launch_.data->allocations[i].before.data();
    for (const ByteRange& range : bytes_[i].ranges)
      for (uint64_t at = range.start; at + sizeof(uint32_t) <= range.end; at += sizeof(uint32_t))
        if (load<uint32_t>(before + at) == load<uint32_t>(after_[i].data() + at)) return false;
  }
  return !after_.empty();
}

std::optional<Memory> UnwrittenReads::run(const ByteSets& bytes, size_t filling) const {
  const Reference reference = launch_.checked.kernel->reference();
  const Subject subject{.reference = reference, .shadow = {.time = launch_.checked.shadow_time}};
  Launch filled = with_filling(*launch_.data, bytes, filling);
  filled.program = reference.program;
  RunResult result = Runner(tools_.drivers, tools_.settings, tools_.settings.timeout)
                         .on_shadow(subject, std::move(filled));
  if (result.outcome.completed() && result.overruns.empty()) return std::move(result.outcome.after);
  // An index that came from the filling may have damaged the shadow's process.
  tools_.drivers.stop_all();
  return std::nullopt;
}

bool UnwrittenReads::experiment() {
  bytes_.resize(launch_.data->allocations.size());
  for (const Use* use : exposed_) {
    const Argument& view = view_of(*use);
    if (view.kind != Argument::Kind::memory || view.size != use->area.size()) return false;
    ByteSet& bytes = bytes_[view.allocation];
    bytes = bytes.united_with(unwritten_.within(*use).moved_by(shift_of(*use)));
  }
  const bool order_is_open = launch_.checked.kernel->model->facts().atomics_show_order;
  if (!may_read_ && (order_is_open || has_changed_every_word())) return false;

  if (launch_.checked.agreement == Agreement::exact && !after_.empty() &&
      holds_first_filling(*launch_.data, bytes_))
    outputs_.push_back(after_);
  while (outputs_.size() < (may_read_ ? kFillings : 2)) {
    std::optional<Memory> output = run(bytes_, outputs_.size());
    if (!output) break;
    outputs_.push_back(std::move(*output));
  }
  const bool has_failed = outputs_.size() < (may_read_ ? kFillings : 2);
  const PoisonEffect effect = has_failed ? PoisonEffect() : effect_of(outputs_);
  if (!has_failed && std::ranges::all_of(effect.computed, &ByteSet::empty)) {
    carry_over(effect.copied);
    return true;
  }
  if (!may_read_ || outputs_.empty()) {
    tools_.services.note_gap(HostGap::kernel_not_traced);
    return false;
  }
  std::string seen = "it crashes, hangs or leaves its buffers";
  for (const Use& use : launch_.uses)
    if (const Argument& view = view_of(use); !has_failed && launch_.possible(use).may_write &&
                                             view.kind == Argument::Kind::memory &&
                                             !effect.computed[view.allocation].empty())
      seen = cat("it gives other values in ", launch_.text_of(use));
  const std::optional<Memory> again = run(bytes_, 0);
  accuse(seen, again && (has_failed || (!order_is_open && *again == outputs_[0])));
  return false;
}

bool UnwrittenReads::matters_alone(uint32_t allocation) const {
  ByteSets alone(bytes_.size());
  alone[allocation] = bytes_[allocation];
  std::vector<Memory> outputs;
  for (size_t filling = 0; filling < kFillings; ++filling) {
    std::optional<Memory> output = run(alone, filling);
    if (!output) return true;
    outputs.push_back(std::move(*output));
  }
  return !std::ranges::all_of(effect_of(outputs).computed, &ByteSet::empty);
}

// A kernel whose output varies by itself is accused only where the filling shows in that output.
void UnwrittenReads::accuse(const std::string& effect, bool is_repeatable) {
  EngineReport traced = tools_.tracer.run(launch_, bytes_);
  if (!traced.completed && traced.touches.empty() && is_repeatable)
    for (const Use* use : exposed_)
      if (launch_.possible(*use).may_read)
        traced.touches.push_back(
            {use->argument, Step::Action::read, bytes_[view_of(*use).allocation]});
  std::vector<std::pair<const Use*, Touch>> suspects;
  for (Touch& touch : traced.touches) {
    const auto use = std::ranges::find(exposed_, touch.argument, &Use::argument);
    if (use == exposed_.end() || touch.action == Step::Action::write) continue;
    touch.bytes = touch.bytes.within(bytes_[view_of(**use).allocation]);
    if (!touch.bytes.empty()) suspects.emplace_back(*use, std::move(touch));
  }
  for (const auto& [use, touch] : suspects) {
    const uint32_t allocation = view_of(*use).allocation;
    const bool is_guilty = is_repeatable
                               ? use == suspects.back().first || matters_alone(allocation)
                               : touch.action == Step::Action::atomic && outputs_.size() > 1 &&
                                     shows_through(outputs_[0][allocation].view(),
                                                   outputs_[1][allocation].view(), touch.bytes);
    if (is_guilty) return report(*use, touch.bytes, touch.places, effect);
  }
  if (!suspects.empty() || !traced.completed) tools_.services.note_gap(HostGap::kernel_not_traced);
}

void UnwrittenReads::report(const Use& use, const ByteSet& bytes, const std::vector<Place>& places,
                            const std::string& effect) {
  const Unwritten::State& state = *unwritten_.of(use.object->storage);
  HostFault fault{
      Cause::uninitialized_read,
      cat(launch_.text(), " computes with ", bytes.moved_by(-view_of(use).offset).text(), " of ",
          launch_.text_of(use), ", which nothing has written"),
      "Write or fill those bytes first: a new object holds anything, though many drivers "
      "give zeros. A transfer's size counts bytes, not elements.",
      {*state.origin->created}};
  if (state.partial_write) fault.calls.push_back(*state.partial_write);
  fault.detail = cat(use.argument);
  launch_.add_to(fault, places.empty() ? std::nullopt : std::optional(places[0]));
  fault.evidence.push_back(cat("On the shadow, with other contents in those bytes, ", effect, '.'));
  if (state.origin->storage != use.object->storage)
    fault.evidence.push_back(
        cat("They are a copy of unwritten bytes of ", state.origin->name(), '.'));
  tools_.services.report(std::move(fault));
}

void UnwrittenReads::carry_over(const ByteSets& copied) {
  const auto read = std::ranges::find_if(
      exposed_, [&](const Use* use) { return launch_.possible(*use).may_read; });
  const auto source_for = [&](const Use& use) {
    const Unwritten::State* own = unwritten_.of(use.object->storage);
    if (!own) own = unwritten_.of((read == exposed_.end() ? exposed_[0] : *read)->object->storage);
    return Unwritten::State{{}, own->origin, own->partial_write};
  };
  std::vector<std::pair<const Use*, Unwritten::State>> changes;
  for (const Use& use : launch_.uses)
    if (launch_.possible(use).may_write && view_of(use).kind == Argument::Kind::memory)
      changes.emplace_back(&use, source_for(use));
  for (const auto& [use, source] : changes)
    unwritten_.replace(
        *use, copied[view_of(*use).allocation].moved_by(-shift_of(*use)).within(use->area.bounds()),
        source);
}

}  // namespace clshadow::host
