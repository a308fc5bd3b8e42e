#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shadow/model/doubt.h"
#include "shadow/model/finding.h"

namespace clshadow {

// A fault in the kernel that an experiment has shown.
struct Fault {
  Cause cause = Cause::unknown;
  std::string what;
  std::string fix;
  std::vector<uint32_t> lines;
  std::vector<Triple> groups;
};

enum class Answer : uint8_t { not_asked, yes, no };

// All that the experiments have shown about one launch.
struct Evidence {
  // How the launch came to be examined.
  enum class Symptom : uint8_t { none, outputs_differ, shadow_failed, primary_failed };

  Symptom symptom = Symptom::none;
  std::vector<Fault> faults;
  // The kernel was searched for faults by tracing or simulating it.
  bool kernel_audited = false;
  uint64_t groups_audited = 0;
  // Run again in a process of its own, the primary was wrong again.
  Answer primary_repeats = Answer::not_asked;
  // An independent run agreed with the shadow (yes) or with the primary (no).
  Answer shadow_confirmed = Answer::not_asked;
  // Who agreed with the primary.
  std::string dissenter;
  bool contended = false;
  // Why the difference could not be judged, when it could not.
  Doubt undecided = Doubt::none;
  // The wrong values are few beside those that the order of atomics changes.
  bool may_be_a_rare_order = false;
  // What the primary was seen to do otherwise than the shadow, inside the kernel.
  std::vector<std::string> driver_symptoms;
  // Lines where the primary was seen to go wrong, the most telling first.
  std::vector<uint32_t> driver_lines;
  // Where the first wrong value is stored and then where it is computed, for when nothing better is
  // known.
  std::vector<uint32_t> store_lines;
  std::optional<WorkGroups> work_groups;
  std::optional<LocalDifference> local_difference;
  std::vector<std::string> facts;
};

}  // namespace clshadow
