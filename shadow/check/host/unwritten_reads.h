#pragma once

#include "shadow/check/host/poison.h"
#include "shadow/check/host/tracer.h"
#include "shadow/check/host/unwritten.h"

namespace clshadow::host {

// Finds out whether one launch computes with unwritten memory, and what it leaves unwritten.
class UnwrittenReads {
 public:
  struct Tools {
    const Settings& settings;
    Drivers& drivers;
    Allowance& allowance;
    Tracer& tracer;
    HostServices& services;
  };

  // `after` is the primary's output, and may be empty.
  UnwrittenReads(const Tools& tools, Unwritten& unwritten, const Command& launch,
                 const Memory& after)
      : tools_(tools), unwritten_(unwritten), launch_(launch), after_(after) {}

  void check();

 private:
  // False if the runs do not show what is left unwritten.
  bool experiment();
  [[nodiscard]] bool has_changed_every_word() const;
  [[nodiscard]] std::optional<Memory> run(const ByteSets& bytes, size_t filling) const;
  [[nodiscard]] bool matters_alone(uint32_t allocation) const;
  void accuse(const std::string& effect, bool is_repeatable);
  void report(const Use& use, const ByteSet& bytes, const std::vector<Place>& places,
              const std::string& effect);
  void carry_over(const ByteSets& copied);
  [[nodiscard]] const Argument& view_of(const Use& use) const;
  // Turns a storage's bytes into its allocation's.
  [[nodiscard]] uint64_t shift_of(const Use& use) const;

  const Tools& tools_;
  Unwritten& unwritten_;
  const Command& launch_;
  const Memory& after_;
  // The arguments that have unwritten bytes and that the kernel uses.
  std::vector<const Use*> exposed_;
  bool may_read_ = false;
  ByteSets bytes_;
  std::vector<Memory> outputs_;
};

}  // namespace clshadow::host
