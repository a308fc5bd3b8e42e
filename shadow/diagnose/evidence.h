#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shadow/model/doubt.h"
#include "shadow/model/finding.h"
#include "shadow/source/parse/syntax.h"

// What is known about one launch. Each part is the result of one stage, and no other stage changes
// it. A stage that did not run leaves its part as it is here, which claims nothing.
namespace clshadow {

// Whole sentences for the report.
using Facts = std::vector<std::string>;

enum class Symptom : uint8_t {
  nothing_to_compare,
  outputs_agree,
  outputs_differ,
  shadow_failed,
  primary_failed,
};

// How the replay on the shadow compares with the application's launch.
struct Observation {
  Symptom symptom = Symptom::nothing_to_compare;
  // Of the device that failed.
  Outcome::Status failure = Outcome::Status::completed;
  // Some groups, bytes or printed lines were left out.
  bool is_partial = false;
  // Why the difference may be valid all the same.
  Doubt doubt = Doubt::none;
  // The wrong values are few beside those that the order of atomics changes.
  bool may_be_a_rare_order = false;
  // The difference is too gross for rounding, but how far rounding reaches was not measured.
  bool is_unmeasured = false;
  // Another command, or the host, may have written to the memory during the launch.
  bool is_contended = false;
  // The kernel may follow stored pointers.
  bool follows_pointers = false;
  // What kept the valid variation from being measured.
  std::string obstacle;
  Facts facts;
};

// A fault in the kernel that an experiment has shown.
struct Fault {
  Cause cause = Cause::unknown;
  std::string what;
  std::string fix;
  // The most telling first.
  std::vector<Place> places;
  std::vector<Triple> groups;
  // A global id.
  std::optional<Triple> work_item;
};

// What "no fault was found" is worth.
struct Coverage {
  // Groups in which every access was checked, and all groups of the launch.
  uint64_t groups = 0;
  uint64_t total = 0;
  // Those include each group that wrote a wrong value, and every experiment came to its end.
  bool clears_kernel = false;
  // What was left out. It completes "because ...".
  std::string gap;
};

struct KernelAudit {
  std::vector<Fault> faults;
  Coverage coverage;
  // Something that the kernel may validly depend on accounts for the difference.
  Doubt doubt = Doubt::none;
  // What went wrong on the shadow may come from a pointer to memory that was not recorded.
  bool may_lack_memory = false;
  Facts facts;
};

struct SecondOpinion {
  // Some independent run has the shadow's values where the devices differ.
  bool confirms_shadow = false;
  // For every value that differs, some independent run has the primary's.
  bool clears_primary = false;
  // The runs that have the primary's values.
  std::vector<std::string> dissenters;
  Facts facts;
};

enum class Answer : uint8_t { not_known, yes, no };

// Whether the primary goes wrong again in a process of its own.
struct Repetition {
  Answer goes_wrong = Answer::not_known;
  Facts facts;
};

// Whether the devices still differ with one work-item at a time, which fixes the order of atomics.
struct InTurns {
  Answer differs = Answer::not_known;
  Facts facts;
};

// What one probe saw go wrong inside the kernel.
struct Probed {
  Facts symptoms;
  std::vector<Place> places;
  std::optional<LocalDifference> local_difference;
  Facts facts;
};

struct Attribution {
  std::optional<WorkGroups> work_groups;
  // Where the first wrong value is stored, and then where it is computed.
  std::vector<Place> places;
  // The global id of the work-item that stores it.
  std::optional<Triple> work_item;
  Facts facts;
};

struct Evidence {
  Observation observation;
  KernelAudit kernel;
  InTurns in_turns;
  SecondOpinion opinion;
  Repetition repetition;
  Attribution attribution;
  // The most telling first.
  std::vector<Probed> probes;
  bool ran_out_of_time = false;
};

}  // namespace clshadow
