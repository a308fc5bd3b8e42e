#include "shadow/compare/gross_values.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace clshadow {
namespace {

constexpr uint64_t kMostLookedAt = 4096;
constexpr size_t kStrayOneIn = 20;

bool could_be_rounding(Number candidate, Number reference, Scalar scalar, double typical,
                       double residue) {
  if (candidate == reference || (std::isnan(candidate) && std::isnan(reference))) return true;
  if (!std::isfinite(candidate) || !std::isfinite(reference)) return false;
  const double gap = std::abs(candidate - reference);
  const double size = std::max(std::abs(reference), typical);
  // An integer may be a float that was rounded, or scaled to a fixed point.
  if (!is_floating(scalar)) return gap <= std::max<double>(1, size / 10000);
  // Two denormals are more likely small integers.
  if (size < smallest_normal(scalar)) return false;
  return gap <= std::max(size / 100, residue);
}

Values unless_strays(Values gross, size_t differing) {
  if (gross.size() * kStrayOneIn <= differing) gross.clear();
  return gross;
}

// The low half of a double has any exponent when it is read as a float.
bool looks_like_doubles(std::string_view bytes) {
  size_t wild = 0;
  size_t tame = 0;
  const size_t step = 8 * (bytes.size() / 8 / kMostLookedAt + 1);
  for (size_t at = 0; at + 8 <= bytes.size(); at += step) {
    const float size = std::abs(load<float>(&bytes[at]));
    ++(size > 0x1p-40F && size < 0x1p40F ? tame : wild);
  }
  return wild >= tame;
}

// Rounding in narrow values shows all over a word. A wrong int or float shows mostly in one part.
bool differs_all_over_words(const View& view, const Values& differing, std::string_view candidate,
                            std::string_view reference, size_t part_size) {
  std::array<size_t, 4> by_part{};
  size_t total = 0;
  for (const Value& value : differing) {
    for (size_t at = value.offset; at < value.offset + view.type.size; ++at) {
      if (candidate[at] == reference[at]) continue;
      ++by_part.at(at % 4 / part_size);
      ++total;
    }
  }
  return std::ranges::max(by_part) * 10 <= total * 9;
}

Values gross_as(Scalar scalar, const View& view, Values differing, std::string_view candidate,
                std::string_view reference) {
  const View typed{.size = view.size, .type = scalar_type(scalar)};
  const double typical = typical_size(typed, reference, is_floating(scalar));
  const size_t size = typed.type.size;
  const Slot& slot = typed.type.slots[0];
  std::erase_if(differing, [&](const Value& value) {
    for (size_t at = value.offset / size * size; at < value.offset + view.type.size; at += size)
      if (at + size > view.size ||
          !could_be_rounding(number_at(&candidate[at], slot), number_at(&reference[at], slot),
                             scalar, typical, 0))
        return false;
    return true;
  });
  return differing;
}

}  // namespace

double typical_size(const View& view, std::string_view bytes, bool of_floats) {
  std::vector<double> sizes;
  const uint64_t elements = bytes.size() / view.type.size;
  for (uint64_t i = 0; i < elements; i += elements * view.type.slots.size() / kMostLookedAt + 1) {
    for (const Slot& slot : view.type.slots) {
      const double size = std::abs(number_at(&bytes[i * view.type.size + slot.offset], slot));
      if (is_floating(slot.scalar) == of_floats && size > 0 && std::isfinite(size))
        sizes.push_back(size);
    }
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + static_cast<ptrdiff_t>((sizes.size() - 1) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

Values gross_values(const View& view, const Values& differing, std::string_view candidate,
                    std::string_view reference, double residue) {
  const double typical_float = typical_size(view, reference, true);
  const double typical_integer = typical_size(view, reference, false);
  Values gross = differing;
  std::erase_if(gross, [&](const Value& value) {
    const Slot& slot = view.slot(value);
    const double typical =
        is_floating(slot.scalar) ? std::max(typical_float, residue) : typical_integer;
    return could_be_rounding(number_at(&candidate[value.offset], slot),
                             number_at(&reference[value.offset], slot), slot.scalar, typical,
                             residue);
  });
  return unless_strays(std::move(gross), differing.size());
}

Values gross_untyped_values(const View& view, const Values& differing, std::string_view candidate,
                            std::string_view reference) {
  std::vector<Scalar> likely{Scalar::f32};
  if (looks_like_doubles(reference)) likely.push_back(Scalar::f64);
  for (const Scalar narrow : {Scalar::f16, Scalar::u8})
    if (view.size % 4 != 0 ||
        differs_all_over_words(view, differing, candidate, reference, scalar_size(narrow)))
      likely.push_back(narrow);
  Values fewest = differing;
  for (const Scalar scalar : likely)
    if (Values gross = gross_as(scalar, view, differing, candidate, reference);
        gross.size() < fewest.size())
      fewest = std::move(gross);
  return unless_strays(std::move(fewest), differing.size());
}

}  // namespace clshadow
