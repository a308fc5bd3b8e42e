#include "shadow/compare/reordering.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace clshadow {
namespace {

bool comes_before(Number a, Number b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

std::vector<size_t> element_offsets(const View& view) {
  std::vector<size_t> offsets(view.size / view.type.size);
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = i * view.type.size;
  return offsets;
}

uint64_t mixed(uint64_t bits) {
  bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 29)) * 0xd6e8feb86659fd93U;
  return bits ^ (bits >> 32);
}

// Equal for the same fingerprints in any order.
uint64_t sum_of(const std::vector<uint64_t>& fingerprints) {
  return std::accumulate(fingerprints.begin(), fingerprints.end(), uint64_t{0});
}

}  // namespace

std::vector<uint64_t> fingerprints(const View& view, const Memory& memory) {
  const std::string_view bytes = view.bytes(memory);
  std::vector<uint64_t> prints(view.elements(), 1);
  for (size_t i = 0; i < prints.size(); ++i) {
    for (const Slot& slot : view.type.slots) {
      const size_t at = i * view.type.size + slot.offset;
      uint64_t bits = 0;
      if (at + scalar_size(slot.scalar) <= bytes.size())
        std::memcpy(&bits, &bytes[at], scalar_size(slot.scalar));
      prints[i] = paired(prints[i], bits);
    }
  }
  return prints;
}

uint64_t paired(uint64_t first, uint64_t second) { return mixed(mixed(first) + second); }

std::string sorted_elements(const View& view, const Memory& memory) {
  return sorted_slots(view, memory, view.type.slots);
}

std::string sorted_slots(const View& view, const Memory& memory, const std::vector<Slot>& keys) {
  const std::string_view bytes = view.bytes(memory);
  std::string sorted(bytes);
  std::vector<size_t> order = element_offsets(view);
  std::vector<Slot> ranking = keys;
  ranking.emplace_back();
  for (const Slot& slot : view.type.slots) {
    ranking.back() = slot;
    const auto is_lower = [&](size_t a, size_t b) {
      for (const Slot& key : ranking) {
        const Number x = number_at(&bytes[a + key.offset], key);
        const Number y = number_at(&bytes[b + key.offset], key);
        if (comes_before(x, y) || comes_before(y, x)) return comes_before(x, y);
      }
      return false;
    };
    if (!std::ranges::is_sorted(order, is_lower)) std::ranges::sort(order, is_lower);
    for (size_t i = 0; i < order.size(); ++i)
      std::memcpy(&sorted[i * view.type.size + slot.offset], &bytes[order[i] + slot.offset],
                  scalar_size(slot.scalar));
  }
  return sorted;
}

std::vector<Slot> common_slots(const View& view, const Memory& a, const Memory& b) {
  std::vector<bool> differs(view.type.slots.size());
  for (const Value& value :
       differing_values(view, sorted_slots(view, a, {}), sorted_slots(view, b, {}), {}))
    differs[value.slot] = true;
  std::vector<Slot> common;
  for (size_t i = 0; i < differs.size(); ++i)
    if (!differs[i]) common.push_back(view.type.slots[i]);
  std::ranges::stable_partition(common, [](const Slot& slot) { return !is_floating(slot.scalar); });
  return common;
}

std::vector<View> split_by_order(const View& view, const Memory& reference, const Memory& sample) {
  constexpr size_t kMostFields = 64;
  if (view.type.slots.size() < 2 || view.type.slots.size() > kMostFields || view.image) return {};
  const auto is_permuted = [&](const View& part) {
    return sum_of(fingerprints(part, reference)) == sum_of(fingerprints(part, sample));
  };
  View empty = view;
  empty.type.slots.clear();
  // Fields that stay in place, floats that change, and then groups of the others.
  std::vector<View> parts(2, empty);
  for (const Slot& slot : view.type.slots) {
    View alone = empty;
    alone.type.slots = {slot};
    auto home = parts.begin();
    if (fingerprints(alone, reference) != fingerprints(alone, sample)) {
      if (is_permuted(alone))
        home = std::find_if(parts.begin() + 2, parts.end(), [&](View group) {
          group.type.slots.push_back(slot);
          return is_permuted(group);
        });
      else
        home = is_floating(slot.scalar) ? parts.begin() + 1 : parts.end();
    }
    if (home == parts.end())
      parts.push_back(std::move(alone));
    else
      home->type.slots.push_back(slot);
  }
  std::erase_if(parts, [](const View& part) { return part.type.slots.empty(); });
  if (parts.size() < 2) parts.clear();
  return parts;
}

Values values_within(const View& to, const View& from, Values values) {
  const std::vector<Slot>& slots = to.type.slots;
  if (slots.size() == from.type.slots.size()) return values;
  for (Value& value : values)
    value.slot = static_cast<uint32_t>(
        std::ranges::find(slots, from.slot(value).offset, &Slot::offset) - slots.begin());
  std::erase_if(values, [&](const Value& value) { return value.slot == slots.size(); });
  return values;
}

Reordering::Reordering(const View& view, const Memory& reference)
    : view_(&view),
      reference_(fingerprints(view, reference)),
      moved_(reference_.size()),
      parent_(reference_.size()) {
  std::iota(parent_.begin(), parent_.end(), 0);
  link(reference_);
}

size_t Reordering::class_of(size_t place) {
  while (parent_[place] != place) place = parent_[place] = parent_[parent_[place]];
  return place;
}

void Reordering::link(const std::vector<uint64_t>& elements) {
  for (size_t place = 0; place < elements.size(); ++place) {
    const size_t earlier = class_of(first_place_.try_emplace(elements[place], place).first->second);
    parent_[class_of(place)] = earlier;
  }
}

void Reordering::add(const Memory& sample) {
  const std::vector<uint64_t> elements = fingerprints(*view_, sample);
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i] == reference_[i] || moved_[i]) continue;
    moved_[i] = true;
    ++moved_count_;
  }
  only_permutes_ = only_permutes_ && sum_of(elements) == sum_of(reference_);
  link(elements);
}

bool Reordering::has_same_elements(const Memory& candidate) const {
  return sum_of(fingerprints(*view_, candidate)) == sum_of(reference_);
}

bool Reordering::moves_freely() {
  const auto first =
      static_cast<size_t>(std::find(moved_.begin(), moved_.end(), true) - moved_.begin());
  for (size_t place = first; place < moved_.size(); ++place)
    if (moved_[place] && class_of(place) != class_of(first)) return false;
  return true;
}

Values Reordering::misplaced(Values values, const Memory& candidate) {
  const std::vector<uint64_t> elements = fingerprints(*view_, candidate);
  std::erase_if(values, [&](const Value& value) {
    const size_t place = value.offset / view_->type.size;
    const auto seen = first_place_.find(elements[place]);
    return seen != first_place_.end() && class_of(seen->second) == class_of(place);
  });
  return values;
}

}  // namespace clshadow
