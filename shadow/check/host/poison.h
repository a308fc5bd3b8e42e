#pragma once

#include <array>
#include <vector>

#include "shadow/compare/view.h"
#include "shadow/model/byte_set.h"

// A launch is run with three fillings of its unwritten bytes. A byte of output that is the same in
// all was written, one that is each filling in turn is only a copy, and any other was computed from
// them.
namespace clshadow::host {

inline constexpr size_t kFillings = 3;

// One set for each allocation.
using ByteSets = std::vector<ByteSet>;

Launch with_filling(Launch launch, const ByteSets& unwritten, size_t filling);
bool holds_first_filling(const Launch& launch, const ByteSets& unwritten);

struct PoisonEffect {
  ByteSets copied;
  ByteSets computed;
};

// `outputs` has one for each of the first two fillings, or for all three.
PoisonEffect effect_of(const std::vector<Memory>& outputs);

// For a kernel whose output varies by itself: whether a word of `bytes` was updated and still shows
// the filling, as a sum does that began with it.
bool shows_through(std::string_view first_output, std::string_view second_output,
                   const ByteSet& bytes);

}  // namespace clshadow::host
