#include "shadow/compare/envelope.h"

#include <algorithm>
#include <cmath>

namespace clshadow {
namespace {

// A few samples show the scale of the variation, not its extreme.
constexpr Number kSafetyFactor = 3;

bool is_same_value(Number a, Number b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

bool explains(Number sample, Number candidate, Number reference, Scalar scalar) {
  if (is_same_value(sample, reference)) return false;
  // A value that can overflow or turn NaN at all can do so in any way.
  if (!std::isfinite(sample) || !std::isfinite(reference)) return true;
  const Number slack = is_floating(scalar) ? 2 * unit_in_last_place(reference, scalar) : 0;
  return std::abs(candidate - reference) <= kSafetyFactor * std::abs(sample - reference) + slack;
}

}  // namespace

Envelope::Envelope(const View& view, Values differing, std::string_view candidate,
                   std::string_view reference)
    : view_(&view),
      candidate_(candidate),
      reference_(reference),
      values_(std::move(differing)),
      chaotic_(values_.size()) {}

void Envelope::widen(std::string_view sample) {
  size_t kept = 0;
  jumps_.emplace_back();
  for (size_t i = 0; i < values_.size(); ++i) {
    const Value value = values_[i];
    const Slot& slot = view_->slot(value);
    const Number reference = number_at(&reference_[value.offset], slot);
    const Number sampled = number_at(&sample[value.offset], slot);
    const Number moved = std::abs(sampled - reference);
    const bool jumped = moved > (is_floating(slot.scalar) ? std::abs(reference) / 100 : 0);
    if (explains(sampled, number_at(&candidate_[value.offset], slot), reference, slot.scalar)) {
      if (jumped) jumps_.back() = {jumps_.back().count + 1, std::max(jumps_.back().widest, moved)};
      continue;
    }
    chaotic_[kept] = chaotic_[i] || jumped;
    values_[kept++] = value;
  }
  values_.resize(kept);
  chaotic_.resize(kept);
}

// Values that only late samples reached show how many others no sample has reached yet.
bool Envelope::may_be_rare_jumps() const {
  Jumps late;
  for (size_t i = jumps_.size() / 3; i < jumps_.size(); ++i)
    late = {late.count + jumps_[i].count, std::max(late.widest, jumps_[i].widest)};
  return values_.size() <= late.count && std::ranges::all_of(values_, [&](const Value& value) {
           const Slot& slot = view_->slot(value);
           return std::abs(number_at(&candidate_[value.offset], slot) -
                           number_at(&reference_[value.offset], slot)) <=
                  kSafetyFactor * late.widest;
         });
}

size_t Envelope::chaotic() const {
  return static_cast<size_t>(std::count(chaotic_.begin(), chaotic_.end(), true));
}

}  // namespace clshadow
