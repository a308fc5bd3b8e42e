// Kernels read unset memory, divide by zero and overflow all the time, and throw the result away.
// Such a value is a fault only if the kernel goes differently when it has other bits.

#include <algorithm>

#include "shadow/diagnose/kernel/experiments.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

class OpenValues {
 public:
  OpenValues(const Subject& subject, const EngineReport& first, const Runner& runner,
             bool needs_a_difference)
      : subject_(subject), first_(first), runner_(runner), needs_a_difference_(needs_a_difference) {
    for (const Sighting& sighting : first.sightings)
      if (sighting.leaves_value_open() && sighting.needs_a_difference() == needs_a_difference)
        suspects_.push_back(&sighting);
  }

  KernelResult run() {
    if (suspects_.empty()) return {};
    if (!first_.completed) return {.gap = first_.gap};
    for (uint32_t pattern = 1; pattern <= Poison::kPatterns; ++pattern)
      if (std::string effect = effect_of(pattern, suspects_); !effect.empty())
        return {{with_earliest_read(pattern, narrow_down(pattern, suspects_, std::move(effect)))}};
    return {.gap = gap_};
  }

 private:
  using Suspects = std::span<const Sighting* const>;
  struct Culprit {
    Fault fault;
    const Sighting* sighting = nullptr;
  };

  // Nothing if the kernel goes as it did.
  std::string effect_of(uint32_t pattern, Suspects suspects) {
    EngineOptions options{.poison = {pattern}, .wants_output = true};
    for (const Sighting* suspect : suspects) options.poison.sites.push_back(suspect->site);
    const EngineReport other = runner_.on_engine(subject_, std::move(options), &first_);
    if (needs_a_difference_ && !accounts_for_difference(subject_, first_, other)) return {};
    if (other.completed) return change_between(subject_, first_, other);
    if (const std::vector<Fault> faults = certain_faults(subject_, other); !faults.empty())
      return faults[0].what;
    if (other.never_ended) return "the kernel does not end";
    gap_ = other.gap;
    return {};
  }

  Culprit narrow_down(uint32_t pattern, Suspects left, std::string effect) {
    while (left.size() > 1) {
      const Suspects front = left.first(left.size() / 2);
      const Suspects back = left.subspan(front.size());
      std::string alone = effect_of(pattern, front);
      const bool is_in_front = !alone.empty();
      if (!is_in_front) alone = effect_of(pattern, back);
      if (alone.empty()) break;
      effect = std::move(alone);
      left = is_in_front ? front : back;
    }
    Fault fault = fault_of(subject_, *left[0]);
    fault.what +=
        cat(": with other bits for that",
            left.size() > 1 ? cat(" and ", counted(left.size() - 1, "value"), " like it") : "",
            ", ", effect);
    return {std::move(fault), left[0]};
  }

  // An earlier read of the same variable may matter only with other bits, as in a comparison.
  Fault with_earliest_read(uint32_t pattern, Culprit culprit) {
    const Sighting& later = *culprit.sighting;
    if (later.kind != Sighting::Kind::unset || !later.variable) return std::move(culprit.fault);
    std::vector<const Sighting*> earlier;
    for (const Sighting* one : suspects_)
      if (one->kind == later.kind && one->site < later.site && one->variable &&
          one->variable->place == later.variable->place)
        earlier.push_back(one);
    while (!earlier.empty() && ++pattern <= Poison::kPatterns) {
      std::string effect = effect_of(pattern, earlier);
      if (effect.empty()) continue;
      Fault fault = narrow_down(pattern, earlier, std::move(effect)).fault;
      fault.places.insert(fault.places.end(), later.step.places.begin(), later.step.places.end());
      return fault;
    }
    return std::move(culprit.fault);
  }

  const Subject& subject_;
  const EngineReport& first_;
  const Runner& runner_;
  const bool needs_a_difference_;
  std::vector<const Sighting*> suspects_;
  std::string gap_;
};

}  // namespace

KernelResult vary_open_values(const Subject& subject, const EngineReport& first,
                              const Runner& runner) {
  KernelResult result = OpenValues(subject, first, runner, false).run();
  if (!result.faults.empty() || !result.gap.empty() || !subject.differs()) return result;
  return OpenValues(subject, first, runner, true).run();
}

}  // namespace clshadow
