#include "shadow/compare/joint_reordering.h"

#include <algorithm>
#include <unordered_map>

#include "shadow/compare/reordering.h"

namespace clshadow {

JointReordering::JointReordering(Holds holds, const View& first, const View& second,
                                 const Memory& reference, const Memory& candidate)
    : holds_(holds), first_(&first), second_(&second), sorted_reference_(contents(reference)) {
  const std::vector<uint64_t> held = contents(candidate);
  // What has stayed in its place is the last to be blamed.
  std::unordered_map<uint64_t, size_t> moved;
  for (size_t i = 0; i < held.size(); ++i)
    if (held[i] != sorted_reference_[i]) ++moved[sorted_reference_[i]];
  for (size_t i = 0; i < held.size(); ++i) {
    if (held[i] == sorted_reference_[i]) continue;
    if (size_t& left = moved[held[i]]; left > 0)
      --left;
    else
      surplus_.push_back(i);
  }
  std::ranges::sort(sorted_reference_);
}

std::vector<uint64_t> JointReordering::contents(const Memory& memory) const {
  std::vector<uint64_t> all = fingerprints(*first_, memory);
  const std::vector<uint64_t> others = fingerprints(*second_, memory);
  if (holds_ == Holds::pairs)
    std::ranges::transform(all, others, all.begin(), paired);
  else
    all.insert(all.end(), others.begin(), others.end());
  return all;
}

void JointReordering::add(const Memory& sample) {
  if (!always_kept_ || (surplus_.empty() && holds_ == Holds::pairs)) return;
  std::vector<uint64_t> held = contents(sample);
  std::ranges::sort(held);
  always_kept_ = held == sorted_reference_;
  if (!always_kept_) surplus_.clear();
}

bool JointReordering::vouches_for(const View& view) const {
  return holds_ == Holds::elements && always_kept_ && surplus_.empty() && involves(view);
}

Values JointReordering::broken(const View& view) const {
  Values values;
  if (&view != second_ && (&view != first_ || holds_ == Holds::pairs)) return values;
  const size_t start = &view == second_ && holds_ == Holds::elements ? first_->elements() : 0;
  for (const size_t index : surplus_)
    if (index >= start && index - start < view.size / view.type.size)
      values.push_back({(index - start) * view.type.size + view.type.slots[0].offset, 0});
  return values;
}

}  // namespace clshadow
