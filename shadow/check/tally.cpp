#include "shadow/check/tally.h"

namespace clshadow {

Tally::Slot* Tally::slot_of(uint64_t launch) {
  const size_t place = launch % kRemembered;
  if (slots_.size() <= place) slots_.resize(place + 1);
  Slot& slot = slots_[place];
  if (slot.launch < launch) slot = {launch};
  return slot.launch == launch ? &slot : nullptr;
}

void Tally::count(const std::string& kernel, uint64_t launch, const Conclusion& conclusion) {
  Slot* slot = slot_of(launch);
  if (slot) slot->counted = conclusion;
  change(kernel, launch, slot && slot->is_blamed ? Conclusion{Verdict::Kind::finding} : conclusion,
         1);
}

void Tally::blame(const LaunchNote& launch) {
  Slot* slot = slot_of(launch.number);
  if (!slot || std::exchange(slot->is_blamed, true)) return;
  if (launch.skip) slot->counted = skipped(*launch.skip);
  if (!slot->counted) return;
  change(launch.kernel, launch.number, *slot->counted, -1);
  change(launch.kernel, launch.number, {Verdict::Kind::finding}, 1);
}

void Tally::note_unchecked(const std::string& kernel, uint64_t first, const Conclusion& conclusion,
                           uint64_t launches) {
  const bool is_inconclusive = conclusion.kind == Verdict::Kind::inconclusive;
  // The user asked for these, and the summary has them by kernel.
  if (!is_inconclusive &&
      (conclusion.skip == Skip::captured || conclusion.skip == Skip::not_sampled))
    return;
  const std::string reason(is_inconclusive ? doubt_name(conclusion.doubt)
                                           : skip_text(conclusion.skip).name);
  add_unchecked(summary_.unchecked, {{}, is_inconclusive, kernel, reason, first, launches});
}

void Tally::change(const std::string& kernel, uint64_t launch, const Conclusion& conclusion,
                   int64_t by) {
  using Kind = Verdict::Kind;
  constexpr size_t kMostKernels = 4096;
  const auto step = static_cast<uint64_t>(by);
  const bool is_checked = conclusion.kind == Kind::matched || conclusion.kind == Kind::finding;
  if (!is_checked) note_unchecked(kernel, launch, conclusion, step);
  if (summary_.kernels.size() < kMostKernels || summary_.kernels.contains(kernel)) {
    summary_.kernels[kernel] += is_checked ? step : 0;
    if (summary_.mode == "field")
      summary_.sampled[kernel].whole += is_checked && !conclusion.partial ? step : 0;
  }
  switch (conclusion.kind) {
    case Kind::matched:
      ledger_.matched += step;
      if (conclusion.partial) summary_.partial += step;
      break;
    case Kind::finding: ledger_.diverged += step; break;
    case Kind::inconclusive:
      ledger_.inconclusive += step;
      summary_.inconclusive_reasons[std::string(doubt_name(conclusion.doubt))] += step;
      std::erase_if(summary_.inconclusive_reasons, [](const auto& one) { return one.second == 0; });
      if (conclusion.doubt == Doubt::suppressed) summary_.suppressed += step;
      break;
    case Kind::skipped: ledger_.skipped.at(static_cast<size_t>(conclusion.skip)) += step; break;
  }
}

}  // namespace clshadow
