#include "shadow/check/host/poison_runs.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

bool are_empty(const ByteSets& sets) { return std::ranges::all_of(sets, &ByteSet::empty); }

}  // namespace

void PoisonRuns::add_by_allocation(const Use& use, const ByteSet& bytes, ByteSets& sets) const {
  const Argument view = launch_.view_of(use);
  ByteSet& set = sets[view.allocation];
  set = set.united_with(bytes.moved_by(view.offset - use.area.start));
}

ByteSets PoisonRuns::by_allocation(const std::vector<ExposedArgument>& arguments) const {
  ByteSets sets(launch_.data->allocations.size());
  for (const ExposedArgument& one : arguments) add_by_allocation(*one.use, one.bytes, sets);
  return sets;
}

ByteSet PoisonRuns::in_storage(const ByteSets& sets, const Use& use) const {
  const Argument view = launch_.view_of(use);
  return sets[view.allocation]
      .within(ByteRange{view.offset, view.offset + view.size})
      .moved_by(use.area.start - view.offset);
}

std::optional<Memory> PoisonRuns::run_with(const ByteSets& bytes, size_t filling) const {
  const Reference reference = launch_.checked.kernel->reference();
  const Subject subject{.reference = reference, .shadow = {.time = launch_.checked.shadow_time}};
  ByBit<ByteSets> fixed;
  fixed.fill(ByteSets(bytes.size()));
  for (const ExposedArgument& one : exposed_)
    for (size_t bit = 0; bit < fixed.size(); ++bit)
      add_by_allocation(*one.use, one.fixed.at(bit), fixed.at(bit));
  Launch filled = with_filling(*launch_.data, bytes, fixed, filling);
  filled.program = reference.program;
  RunResult result = Runner(tools_.drivers, tools_.settings, tools_.settings.timeout)
                         .on_shadow(subject, std::move(filled));
  if (result.outcome.completed() && result.overruns.empty()) return std::move(result.outcome.after);
  // An index that came from the filling may have damaged the shadow's process.
  tools_.drivers.stop_all();
  return std::nullopt;
}

PoisonEffect PoisonRuns::effect_in(const std::vector<Memory>& outputs) const {
  return effect_of(outputs, launch_.checked.kernel->model->comparison(*launch_.data, {}).views);
}

size_t PoisonRuns::fillings_for(const std::vector<ExposedArgument>& arguments) const {
  const Comparison comparison = launch_.checked.kernel->model->comparison(*launch_.data, {});
  for (const ExposedArgument& one : arguments)
    for (const View& view : comparison.views)
      if (launch_.possible(*one.use).may_read &&
          view.allocation == launch_.view_of(*one.use).allocation && !view.image &&
          !std::ranges::all_of(view.type.slots, is_floating, &Slot::scalar))
        return kFillingOfOnes + 1;
  return kFillings;
}

// Each filling copies all of the memory, while a trace costs only as much as the kernel does.
std::optional<ByteSets> PoisonRuns::untouched_if_unread(const ByteSets& bytes) const {
  constexpr uint64_t kFewestBytes = uint64_t{16} << 20;
  constexpr double kBytesWorthAShadowsSecond = 1e10;
  uint64_t size = 0;
  for (const ByteSet& set : bytes) size += set.size();
  if (size < kFewestBytes ||
      launch_.checked.shadow_time.count() * kBytesWorthAShadowsSecond > static_cast<double>(size))
    return std::nullopt;
  const EngineReport traced = tools_.tracer.run(launch_, {});
  if (!traced.completed || !traced.sightings.empty() || traced.width_matters) return std::nullopt;
  ByteSets untouched = bytes;
  for (const Touch& touch : traced.touches) {
    const auto use = std::ranges::find(launch_.uses, touch.argument, &Use::argument);
    if (touch.is_cut_short || use == launch_.uses.end()) return std::nullopt;
    const Argument view = launch_.view_of(*use);
    const ByteSet met = touch.bytes.moved_by(view.offset).within(bytes[view.allocation]);
    if (touch.action != Step::Action::write && !met.empty()) return std::nullopt;
    untouched[view.allocation].remove(met);
  }
  return untouched;
}

PoisonRuns::Finding PoisonRuns::run(const Memory& after) {
  const ByteSets bytes = by_allocation(exposed_);
  const bool may_read = std::ranges::any_of(
      exposed_, [&](const ExposedArgument& one) { return launch_.possible(*one.use).may_read; });
  const bool order_is_open = launch_.checked.kernel->model->facts().atomics_show_order;
  if (!may_read && (order_is_open || changes_every_word(*launch_.data, after, bytes)))
    return Finding::not_known;
  if (auto untouched = order_is_open ? std::nullopt : untouched_if_unread(bytes)) {
    effect_ = PoisonEffect(bytes.size());
    effect_.copied = std::move(*untouched);
    return Finding::copies;
  }

  const size_t wanted = may_read ? fillings_for(exposed_) : 2;
  if (launch_.checked.agreement == CheckedLaunch::Agreement::exact && !after.empty() &&
      holds_first_filling(*launch_.data, bytes))
    outputs_.push_back(after);
  while (outputs_.size() < wanted) {
    std::optional<Memory> output = run_with(bytes, outputs_.size());
    if (!output) break;
    outputs_.push_back(std::move(*output));
  }
  const bool has_failed = outputs_.size() < wanted;
  if (!has_failed) effect_ = effect_in(outputs_);
  if (!has_failed && are_empty(effect_.computed)) return Finding::copies;

  const auto again = may_read && !outputs_.empty() ? run_with(bytes, 0) : std::nullopt;
  if (!again) {
    tools_.services.note_gap(HostGap::kernel_not_traced);
    return Finding::not_known;
  }
  is_repeatable_ = has_failed || (!order_is_open && *again == outputs_[0]);
  return is_repeatable_ && !has_failed ? Finding::computes : Finding::goes_astray;
}

// A kernel whose output varies by itself is accused only where the filling shows in that output.
bool PoisonRuns::is_guilty(const ExposedArgument& suspect, const Access& access) const {
  const uint32_t allocation = launch_.view_of(*suspect.use).allocation;
  const ByteSets alone = by_allocation({{suspect.use, access.bytes}});
  if (!is_repeatable_)
    return access.action == Step::Action::atomic &&
           shows_through(outputs_[0][allocation].view(), outputs_[1][allocation].view(),
                         alone[allocation]);
  if (exposed_.size() == 1) return true;
  const size_t fillings = fillings_for({suspect});
  std::vector<Memory> outputs;
  for (size_t filling = 0; filling < fillings; ++filling) {
    std::optional<Memory> output = run_with(alone, filling);
    if (!output) return true;
    outputs.push_back(std::move(*output));
  }
  return !are_empty(effect_in(outputs).computed);
}

std::string PoisonRuns::effect_text() const {
  for (const Use& use : launch_.uses)
    if (!effect_.computed.empty() && launch_.possible(use).may_write && !computed(use).empty())
      return cat("it gives other values in ", launch_.text_of(use, computed(use)));
  return "it crashes, hangs or leaves its buffers";
}

std::optional<Culprit> PoisonRuns::culprit_among(
    const std::vector<ExposedArgument>& suspects) const {
  const EngineReport traced = tools_.tracer.run(launch_, by_allocation(suspects));
  bool has_doubt = false;
  for (const ExposedArgument& suspect : suspects) {
    std::vector<Access> accesses = accesses_in(traced.touches, *suspect.use);
    if (!traced.completed && launch_.possible(*suspect.use).may_read)
      accesses.push_back({Step::Action::read, suspect.bytes});
    for (Access& access : accesses) {
      access.bytes = access.bytes.within(suspect.bytes);
      if (access.action == Step::Action::write || access.bytes.empty()) continue;
      if (is_guilty(suspect, access)) return Culprit{suspect.use, std::move(access), effect_text()};
      has_doubt = !is_repeatable_;
    }
  }
  if (has_doubt) tools_.services.note_gap(HostGap::kernel_not_traced);
  return std::nullopt;
}

}  // namespace clshadow::host
