#pragma once

#include <optional>
#include <vector>

#include "shadow/capture/ledger.h"
#include "shadow/diagnose/verdict.h"
#include "shadow/model/journal.h"

namespace clshadow {

// What became of one launch, and of those that repeat it.
struct Conclusion {
  Verdict::Kind kind = Verdict::Kind::matched;
  Doubt doubt = Doubt::none;
  Skip skip = Skip::internal_error;
  // Which finding it is, by its place among the records.
  size_t finding = 0;
  bool partial = false;
};

inline Conclusion skipped(Skip reason) { return {.kind = Verdict::Kind::skipped, .skip = reason}; }

// Counts each launch once. One that a fault of the host's involves has diverged, whether that is
// found before or after its outputs are compared.
class Tally {
 public:
  // A launch keeps its count once this many later ones have been counted.
  static constexpr size_t kRemembered = size_t{1} << 16;

  Tally(Ledger& ledger, Summary& summary) : ledger_(ledger), summary_(summary) {}

  void count(const std::string& kernel, uint64_t launch, const Conclusion& conclusion);
  void blame(const LaunchNote& launch);
  // Says which kernel's launches were skipped or inconclusive. It changes no count.
  void note_unchecked(const std::string& kernel, uint64_t first, const Conclusion& conclusion,
                      uint64_t launches);

 private:
  struct Slot {
    uint64_t launch = 0;
    std::optional<Conclusion> counted;
    bool is_blamed = false;
  };

  // Null if a later launch has taken it.
  Slot* slot_of(uint64_t launch);
  void change(const std::string& kernel, uint64_t launch, const Conclusion& conclusion, int64_t by);

  Ledger& ledger_;
  Summary& summary_;
  std::vector<Slot> slots_;
};

}  // namespace clshadow
