#include "shadow/check/host/poison.h"

#include <algorithm>
#include <bitset>
#include <span>

#include "shadow/system/mapping.h"
#include "shadow/system/shareable.h"

namespace clshadow::host {
namespace {

using Bits = std::bitset<CHAR_BIT>;

// As floats: zero, about 3156, and a NaN.
constexpr std::array<char, kFillings> kFillingBytes{'\0', '\x45', '\xff'};
// Copying a pixel need not keep a NaN's bits, and a sampler may give it a weight of zero.
constexpr char kLastForImages = '\x3c';

constexpr uint64_t kWord = 4;

// Past this, only the start of a set is kept.
constexpr size_t kMostPoisonRanges = 1 << 16;

void add_bytes(ByteSet& set, uint64_t position, uint64_t count) {
  if (!set.empty() && set.ranges.back().end == position)
    set.ranges.back().end += count;
  else if (set.ranges.size() < kMostPoisonRanges)
    set.ranges.push_back({position, position + count});
}

bool is_one_byte_repeated(std::string_view bytes) { return bytes.starts_with(bytes.substr(1)); }

// Which bytes of an allocation are padding to every argument that covers them.
class Padding {
 public:
  Padding(const std::vector<View>& views, size_t allocation) {
    for (const View& view : views) {
      if (view.allocation != allocation) continue;
      std::vector<bool> is_value(view.type.size, view.type.incomplete || view.type.slots.empty());
      for (const Slot& slot : view.type.slots)
        for (size_t i = 0; i < scalar_size(slot.scalar) && slot.offset + i < is_value.size(); ++i)
          is_value[slot.offset + i] = true;
      layouts_.emplace_back(&view, std::move(is_value));
    }
  }

  [[nodiscard]] bool has(uint64_t position) const {
    return std::ranges::none_of(layouts_, [&](const auto& layout) {
      const uint64_t offset = position - layout.first->offset;
      return offset < layout.first->size && layout.second[offset % layout.second.size()];
    });
  }

 private:
  std::vector<std::pair<const View*, std::vector<bool>>> layouts_;
};

// The bits that are the same in all runs, provided that the others are the filling's.
Bits fixed_bits(std::span<const std::string_view> runs, size_t position) {
  if (runs.size() < kFillings) return {};
  const auto bits_of = [](char byte) { return Bits(static_cast<unsigned char>(byte)); };
  const auto changed_in = [&](size_t run) {
    return bits_of(runs[0][position]) ^ bits_of(runs[run][position]);
  };
  const Bits open = changed_in(kFillings - 1);
  for (size_t run = 0; run < runs.size(); ++run) {
    const Bits unlike_filling =
        run < kFillings ? bits_of(runs[run][position]) ^ bits_of(kFillingBytes.at(run)) : Bits();
    if ((changed_in(run) & ~open).any() || (unlike_filling & open).any()) return {};
  }
  return ~open;
}

void classify(std::span<const std::string_view> runs, const Padding& padding, size_t allocation,
              PoisonEffect& effect) {
  constexpr size_t kBlock = 4096;
  ByteSet& copied = effect.copied[allocation];
  const std::string_view first = runs[0];
  const auto of_bytes = runs.first(std::min(runs.size(), kFillings));
  const std::string_view last = of_bytes.back();
  const auto is_copy = [&](size_t i) {
    return first[i] == kFillingBytes[0] && runs[1][i] == kFillingBytes[1] &&
           (runs.size() < kFillings || last[i] == kFillingBytes[2] || last[i] == kLastForImages);
  };
  for (size_t start = 0; start < first.size(); start += kBlock) {
    const std::string_view block = first.substr(start, kBlock);
    if (std::ranges::all_of(runs.subspan(1), [&](std::string_view run) {
          return run.substr(start, kBlock) == block;
        }))
      continue;
    // Most of a large scratch buffer still holds the fillings.
    if (is_copy(start) && std::ranges::all_of(of_bytes, [&](std::string_view run) {
          return is_one_byte_repeated(run.substr(start, kBlock));
        })) {
      add_bytes(copied, start, block.size());
      continue;
    }
    for (size_t i = start; i < start + block.size(); ++i) {
      if (first[i] == runs[1][i] && first[i] == last[i] && first[i] == runs.back()[i]) continue;
      if (is_copy(i) || padding.has(i)) {
        add_bytes(copied, i, 1);
        continue;
      }
      add_bytes(effect.computed[allocation], i, 1);
      const Bits fixed = fixed_bits(runs, i);
      for (size_t bit = 0; bit < fixed.size() && fixed.any(); ++bit)
        if (fixed[bit]) add_bytes(effect.fixed.at(bit)[allocation], i, 1);
    }
  }
}

void restore_bit(std::string& bytes, std::string_view original, const ByteSet& places, size_t bit) {
  for (const ByteRange& range : places.ranges)
    for (uint64_t at = range.start; at < range.end; ++at)
      bytes[at] = static_cast<char>(bytes[at] ^ ((bytes[at] ^ original[at]) & 1 << bit));
}

}  // namespace

Launch with_filling(Launch launch, const ByteSets& unwritten, const ByBit<ByteSets>& fixed,
                    size_t filling) {
  for (size_t i = 0; i < unwritten.size(); ++i) {
    if (unwritten[i].empty()) continue;
    Allocation& allocation = launch.allocations[i];
    const char byte = allocation.image && filling == kFillings - 1
                          ? kLastForImages
                          : kFillingBytes.at(filling % kFillings);
    std::string bytes(allocation.before.view());
    for (const ByteRange& range : unwritten[i].ranges) {
      std::fill_n(bytes.data() + range.start, range.size(), byte);
      if (filling != kFillingOfOnes) continue;
      for (uint64_t at = round_up(range.start, kWord); at < range.end; at += kWord) bytes[at] = 1;
    }
    for (size_t bit = 0; bit < fixed.size(); ++bit)
      restore_bit(bytes, allocation.before.view(), fixed.at(bit)[i], bit);
    allocation.before = shareable(bytes);
  }
  return launch;
}

bool holds_first_filling(const Launch& launch, const ByteSets& unwritten) {
  for (size_t i = 0; i < unwritten.size(); ++i) {
    for (const ByteRange& range : unwritten[i].ranges) {
      const auto bytes = launch.allocations[i].before.view().substr(range.start, range.size());
      if (bytes[0] != kFillingBytes[0] || !is_one_byte_repeated(bytes)) return false;
    }
  }
  return true;
}

bool changes_every_word(const Launch& launch, const Memory& after, const ByteSets& bytes) {
  for (size_t i = 0; i < bytes.size() && !after.empty(); ++i) {
    const char* before = launch.allocations[i].before.data();
    for (const ByteRange& range : bytes[i].ranges)
      for (uint64_t at = range.start; at + sizeof(uint32_t) <= range.end; at += sizeof(uint32_t))
        if (load<uint32_t>(before + at) == load<uint32_t>(after[i].data() + at)) return false;
  }
  return !after.empty();
}

PoisonEffect effect_of(const std::vector<Memory>& outputs, const std::vector<View>& views) {
  const size_t count = outputs[0].size();
  PoisonEffect effect(count);
  for (size_t i = 0; i < count; ++i) {
    if (std::ranges::all_of(outputs, [&](const Memory& run) { return run[i] == outputs[0][i]; }))
      continue;
    std::vector<std::string_view> runs;
    for (const Memory& run : outputs) runs.push_back(run[i].view());
    classify(runs, Padding(views, i), i, effect);
  }
  return effect;
}

bool shows_through(std::string_view first_output, std::string_view second_output,
                   const ByteSet& bytes) {
  for (const ByteRange& range : bytes.ranges) {
    for (uint64_t at = range.start; at + kWord <= range.end; at += kWord) {
      const std::string_view word = second_output.substr(at, kWord);
      if (word.back() == kFillingBytes[1] && first_output[at + kWord - 1] != kFillingBytes[1] &&
          word.find_first_not_of(kFillingBytes[1]) != std::string_view::npos)
        return true;
    }
  }
  return false;
}

}  // namespace clshadow::host
