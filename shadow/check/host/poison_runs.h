#pragma once

#include "shadow/check/host/poison.h"
#include "shadow/check/host/tracer.h"

namespace clshadow::host {

// Bytes of an argument whose contents are not defined, counted from the start of its storage.
struct ExposedArgument {
  const Use* use = nullptr;
  ByteSet bytes;
  ByBit<ByteSet> fixed;
};

// The undefined bytes that a kernel computes with.
struct Culprit {
  const Use* use = nullptr;
  Access access;
  // What other contents do to the launch.
  std::string effect;
};

// Runs one launch on the shadow with each filling of its undefined bytes.
class PoisonRuns {
 public:
  struct Tools {
    const Settings& settings;
    Drivers& drivers;
    Allowance& allowance;
    Tracer& tracer;
    HostServices& services;
  };
  // `goes_astray` is for a launch whose output cannot be followed byte by byte, because it fails
  // with some filling or varies by itself.
  enum class Finding : uint8_t { not_known, copies, computes, goes_astray };

  PoisonRuns(const Tools& tools, const Command& launch, const std::vector<ExposedArgument>& exposed)
      : tools_(tools), launch_(launch), exposed_(exposed) {}

  // `after` is the primary's output, and may be empty.
  Finding run(const Memory& after);

  // The rest is for after `run`. Bytes count from the start of the storage.
  [[nodiscard]] ByteSet copied(const Use& use) const { return in_storage(effect_.copied, use); }
  [[nodiscard]] ByteSet computed(const Use& use) const { return in_storage(effect_.computed, use); }
  [[nodiscard]] ByteSet fixed(const Use& use, size_t bit) const {
    return in_storage(effect_.fixed.at(bit), use);
  }
  [[nodiscard]] std::optional<Culprit> culprit_among(
      const std::vector<ExposedArgument>& suspects) const;

 private:
  void add_by_allocation(const Use& use, const ByteSet& bytes, ByteSets& sets) const;
  [[nodiscard]] ByteSets by_allocation(const std::vector<ExposedArgument>& arguments) const;
  [[nodiscard]] ByteSet in_storage(const ByteSets& sets, const Use& use) const;
  [[nodiscard]] std::optional<Memory> run_with(const ByteSets& bytes, size_t filling) const;
  [[nodiscard]] size_t fillings_for(const std::vector<ExposedArgument>& arguments) const;
  // Those of the bytes that the launch leaves alone, if it is quick to show that it reads none.
  [[nodiscard]] std::optional<ByteSets> untouched_if_unread(const ByteSets& bytes) const;
  [[nodiscard]] PoisonEffect effect_in(const std::vector<Memory>& outputs) const;
  [[nodiscard]] bool is_guilty(const ExposedArgument& suspect, const Access& access) const;
  [[nodiscard]] std::string effect_text() const;

  const Tools& tools_;
  const Command& launch_;
  const std::vector<ExposedArgument>& exposed_;
  std::vector<Memory> outputs_;
  // Empty if some run failed.
  PoisonEffect effect_;
  bool is_repeatable_ = false;
};

}  // namespace clshadow::host
