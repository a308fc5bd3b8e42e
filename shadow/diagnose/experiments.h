#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/model/evidence.h"
#include "shadow/replay/subject.h"

namespace clshadow {

struct WorkItem {
  uint32_t group = 0;
  uint32_t item = 0;
  auto operator<=>(const WorkItem&) const = default;
};

// One diagnosis in progress. Experiments add to its evidence, and some leave notes for later ones.
struct Inquiry {
  const Subject& subject;
  const Runner& runner;
  Evidence evidence;

  // Who wrote the wrong values on the shadow, in the order of those values.
  std::vector<WorkItem> writers;
  std::optional<Place> first_wrong_store;
  bool traced_everything = false;
  // The trace could not tell which object some constant or generic pointers were meant for.
  bool has_unplaced_accesses = false;
  // Races that the trace showed to be harmless or synchronised, by line.
  std::vector<uint32_t> excused_race_lines;
  // A race that matters only if the order of work-items changes the output.
  std::optional<Fault> doubtful_race;
  // The simulator's result, if it ran the whole launch.
  std::optional<Memory> simulated;
  // A way of replaying that agrees with the primary, where the shadow does not.
  std::optional<Reference> better_reference;

  [[nodiscard]] Triple groups() const { return with_groups(subject.launch().range).groups(); }
  [[nodiscard]] bool has_fault(Cause cause) const;
  // Lines in headers go into the text, since a finding's lines are the application's own.
  void add_fault(Cause cause, std::string what, std::string fix, const std::vector<Place>& places,
                 std::vector<Triple> groups = {});
  // "work-item (3, 0) of group (1, 2)".
  [[nodiscard]] std::string describe(const WorkItem& who) const;
  // Whether a run has the primary's wrong values: the same fault, if not the same bits.
  [[nodiscard]] bool shows_fault(const Outcome& outcome) const;
};

// "(3, 0)", or "3" for one dimension.
std::string coordinates(const Triple& values, uint32_t dimensions);
std::vector<uint32_t> own_lines(const std::vector<Place>& places);

// Faults in the kernel.
void examine_source(Inquiry& inquiry);
void check_barriers(Inquiry& inquiry);
void trace_accesses(Inquiry& inquiry);
void check_guard_pages(Inquiry& inquiry);
void simulate(Inquiry& inquiry);
void vary_order(Inquiry& inquiry);
void vary_undefined_values(Inquiry& inquiry);
void vary_vendor_macros(Inquiry& inquiry);
void vary_group_sizes(Inquiry& inquiry);
void vary_addresses(Inquiry& inquiry);

// Faults in a driver.
void take_turns(Inquiry& inquiry);
void ask_second_opinion(Inquiry& inquiry);
void repeat_on_primary(Inquiry& inquiry);

// Where it went wrong.
void attribute_to_groups(Inquiry& inquiry);
void compare_layouts(Inquiry& inquiry);
void compare_local_memory(Inquiry& inquiry);
void compare_assignments(Inquiry& inquiry);

// Runs the experiments that the symptom calls for, within the runner's time.
void investigate(Inquiry& inquiry);

}  // namespace clshadow
