#include "shadow/compare/envelope.h"

#include <algorithm>
#include <cmath>

#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

// A few samples show the scale of the variation, not its extreme.
constexpr double kSafetyFactor = 3;
// The extremes of a chaotic value lie further out, but not without limit.
constexpr double kChaosFactor = 30;

bool is_same_value(Number a, Number b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

}  // namespace

Envelope::Envelope(const View& view, const Values& differing, std::string_view candidate,
                   std::string_view reference, bool finite_only)
    : view_(&view), candidate_(candidate), reference_(reference), finite_only_(finite_only) {
  values_.reserve(differing.size());
  spreads_.reserve(differing.size());
  for (const Value& value : differing) {
    const Number centre = read(reference_, value);
    if (finite_only && !std::isfinite(centre)) continue;
    values_.push_back(value);
    spreads_.push_back({.centre = static_cast<double>(centre)});
  }
}

Number Envelope::read(std::string_view bytes, const Value& value) const {
  return number_at(&bytes[value.offset], view_->slot(value));
}

// A double does not hold every 64-bit integer.
Number Envelope::centre_of(const Value& value, const Spread& spread) const {
  return is_floating(view_->slot(value).scalar) ? Number(spread.centre) : read(reference_, value);
}

void Envelope::drop_if(const auto& is_explained) {
  size_t kept = 0;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (is_explained(values_[i], spreads_[i])) continue;
    spreads_[kept] = spreads_[i];
    values_[kept++] = values_[i];
  }
  values_.resize(kept);
  spreads_.resize(kept);
}

bool Envelope::explains(const Value& value, Spread& spread, Number sampled, Shown& shown) const {
  const Number reference = read(reference_, value);
  const Number candidate = read(candidate_, value);
  if (is_same_value(sampled, reference)) return false;
  if (!std::isfinite(sampled) || !std::isfinite(reference)) {
    shown.crosses_domain_edge = spread.jumped = true;
    // At the edge of a domain or of the range, a value may leave the numbers in any way. That does
    // not let it be any number.
    if (finite_only_ || !std::isfinite(candidate)) return true;
    if (!std::isfinite(sampled)) return false;
    if (!std::isfinite(spread.centre)) spread.centre = static_cast<double>(sampled);
  }
  const Scalar scalar = view_->slot(value).scalar;
  const Number centre = centre_of(value, spread);
  const double moved = std::abs(sampled - centre);
  const bool jumped = moved > (is_floating(scalar) ? std::abs(centre) / 100 : 0);
  spread.jumped = spread.jumped || jumped;
  spread.furthest = std::max(spread.furthest, moved);
  const double slack = is_floating(scalar) ? 2 * unit_in_last_place(centre, scalar) : 0;
  const bool is_within = std::abs(candidate - centre) <= kSafetyFactor * moved + slack;
  if (is_within && jumped)
    shown.jumps = {shown.jumps.count + 1, std::max(shown.jumps.widest, moved)};
  return is_within;
}

void Envelope::widen(std::string_view sample) {
  const std::vector<Shown> pieces = in_pieces(values_.size(), 1, [&](size_t from, size_t to) {
    Shown shown;
    for (size_t i = from; i < to; ++i) {
      spreads_[i].is_explained = explains(values_[i], spreads_[i], read(sample, values_[i]), shown);
      shown.explains_any |= spreads_[i].is_explained;
    }
    return shown;
  });
  Jumps& jumps = jumps_.emplace_back();
  for (const Shown& shown : pieces) {
    jumps = {jumps.count + shown.jumps.count, std::max(jumps.widest, shown.jumps.widest)};
    crosses_domain_edge_ |= shown.crosses_domain_edge;
  }
  if (std::ranges::any_of(pieces, &Shown::explains_any))
    drop_if([](const Value& /*value*/, const Spread& spread) { return spread.is_explained; });
}

void Envelope::match(std::string_view sample) {
  drop_if([&](const Value& value, const Spread& /*spread*/) {
    const Number sampled = read(sample, value);
    const Number candidate = read(candidate_, value);
    if (!std::isfinite(candidate)) return !std::isfinite(sampled);
    const double gap = std::abs(candidate - read(reference_, value));
    return sampled == candidate ||
           (std::isfinite(gap) && std::abs(candidate - sampled) <= gap / 100);
  });
}

// Values that only late samples reached show how many others no sample has reached yet.
bool Envelope::may_be_rare_jumps() const {
  Jumps late;
  for (size_t i = jumps_.size() / 3; i < jumps_.size(); ++i)
    late = {late.count + jumps_[i].count, std::max(late.widest, jumps_[i].widest)};
  return values_.size() <= late.count && std::ranges::all_of(values_, [&](const Value& value) {
           return std::abs(read(candidate_, value) - read(reference_, value)) <=
                  kSafetyFactor * late.widest;
         });
}

bool Envelope::are_chaotic() const {
  double widest = 0;
  for (const Jumps& jumps : jumps_) widest = std::max(widest, jumps.widest);
  for (size_t i = 0; i < values_.size(); ++i) {
    const Spread& spread = spreads_[i];
    const Number candidate = read(candidate_, values_[i]);
    const bool is_within_reach =
        std::isfinite(candidate)
            ? std::abs(candidate - centre_of(values_[i], spread)) <=
                  std::max(kChaosFactor * spread.furthest, kSafetyFactor * widest)
            : crosses_domain_edge_ && spread.jumped;
    if (!is_within_reach) return false;
  }
  // Among several chaotic values, chance leaves the odd one short of a jump.
  const auto jumped = static_cast<size_t>(std::ranges::count(spreads_, true, &Spread::jumped));
  return jumped * 4 >= spreads_.size() * 3;
}

}  // namespace clshadow
