#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shadow/model/launch.h"

namespace clshadow {

// Up to `unknown`, in the order of likelihood when one launch shows several: each can produce the
// next ones' signs.
enum class Cause : uint8_t {
  barrier_divergence,
  local_in_called_kernel,
  out_of_bounds,
  data_race,
  uninitialized_read,
  undefined_behavior,
  device_dependent,
  miscompile,
  unknown,
  command_race,
  host_race,
  mapping_misuse,
  access_flags,
  host_out_of_bounds,
  use_after_release,
  // The causes from here on make warnings.
  refused_call,
  not_portable,
  leaked_object,
  non_finite,
};

inline constexpr int kCauseCount = static_cast<int>(Cause::non_finite) + 1;
inline bool is_warning(Cause cause) { return cause >= Cause::refused_call; }

std::string_view cause_name(Cause cause);
std::optional<Cause> cause_named(std::string_view name);
// One sentence on what the cause means.
std::string_view cause_meaning(Cause cause);

// The process and devices that a record is about. Devices are labels; `shadow` may be empty.
struct Origin {
  Process process;
  std::string primary;
  std::string shadow;
};

// Values are decimal numbers, "nan", "inf" or "-inf".
struct ValueDifference {
  // The element of the buffer, or the pixel of the image.
  uint64_t index = 0;
  // As the kernel would write it: `cells[12].flow[3]`, `picture(4, 7).g`.
  std::string path;
  std::string primary;
  std::string shadow;
};

// Small PNG files, in base 64.
struct Pictures {
  std::string primary;
  std::string shadow;
  std::string difference;
};

struct BufferDifference {
  uint32_t arg = 0;
  std::string name;
  std::string type;
  uint64_t elements = 0;
  uint64_t differing = 0;
  std::vector<ValueDifference> first;
  // The buffer cut into equal cells: how many elements differ in each. Rows are `map_width` long.
  std::vector<uint64_t> map;
  uint64_t map_width = 0;
  std::optional<Pictures> pictures;
};

// A line of printf output that differs. A side is empty if that device printed no such line.
struct PrintedDifference {
  std::string primary;
  std::string shadow;
};

struct WorkGroups {
  uint64_t total = 0;
  // Groups shown to have written a wrong value or hit the fault.
  std::vector<Triple> ids;
  // How many groups were looked at.
  uint64_t examined = 0;
  std::string pattern;
};

struct LocalVariable {
  std::string name;
  uint64_t bytes = 0;
  bool is_argument = false;
};

struct LocalDifference {
  std::string variable;
  uint64_t index = 0;
  // The closing brace's line where the difference first shows at the kernel's end.
  uint32_t barrier_line = 0;
  uint32_t visit = 0;
  Triple group{};
  // The values round the first difference, whether or not they differ.
  std::vector<ValueDifference> window;
};

struct LocalMemory {
  std::optional<uint64_t> primary_bytes;
  std::optional<uint64_t> shadow_bytes;
  uint64_t limit_bytes = 0;
  std::vector<LocalVariable> variables;
  std::optional<LocalDifference> first_difference;
};

struct SourceLine {
  uint32_t number = 0;
  std::string text;
};

// A place in the kernel, after #line and #include.
struct Location {
  // Empty for the program's own text, unless that is a copy of a file that was found.
  std::string file;
  uint32_t line = 0;
  std::string text;
  // What to look for in the user's files: the lines of the function round it, and the first's
  // number. Records do not keep these.
  std::vector<std::string> passage;
  uint32_t passage_start = 0;
};

// A warning has the same parts.
struct Finding {
  Origin origin;
  // Empty if no kernel is involved.
  std::string kernel;
  // Nothing if no launch took place. `range` then means nothing.
  std::optional<uint64_t> launch;
  Cause cause = Cause::unknown;
  // The fault is in the host's calls, so no outputs were compared for it.
  bool in_host = false;
  std::string headline;
  // Launches that showed the fault, or times that the host made it, the first included.
  uint64_t repeats = 1;
  std::vector<uint32_t> lines;
  // The source round `lines`.
  std::vector<SourceLine> excerpt;
  std::vector<Location> locations;
  // The global id of a work-item that hit the fault, or wrote the first wrong value.
  std::optional<Triple> work_item;
  std::string options;
  Range range;
  std::vector<BufferDifference> buffers;
  // The first lines of printf output that differ.
  std::vector<PrintedDifference> printed;
  std::optional<WorkGroups> work_groups;
  LocalMemory local_memory;
  std::vector<Call> calls;
  std::vector<std::string> evidence;
  std::string fix;
  // TOML that would silence this finding.
  std::string silence;
  // Relative to the results folder; empty if none was saved.
  std::string capture;
};

// Something a reader should know that is not a fault of the application.
struct Note {
  Origin origin;
  std::string text;
};

// The launches of one kernel that were skipped, or inconclusive, for one reason.
struct Unchecked {
  Origin origin;
  bool is_inconclusive = false;
  // Empty where the layer cannot tell, as for a command buffer.
  std::string kernel;
  std::string reason;
  uint64_t first_launch = 0;
  uint64_t launches = 0;
};

// Adds to the entry for the same kernel and reason, up to a limit on the number of entries.
using UncheckedLaunches = std::map<std::pair<std::string, std::string>, Unchecked>;
void add_unchecked(UncheckedLaunches& all, const Unchecked& more);

// What field mode saw of one kernel.
struct KernelCoverage {
  uint64_t launches = 0;
  // Those that were compared in every group and value.
  uint64_t whole = 0;

  // A fault in a larger share of the launches would have been sampled in 19 runs out of 20.
  [[nodiscard]] double could_miss() const;
};

struct Summary {
  Origin origin;
  std::string mode;
  uint64_t launches = 0;
  uint64_t matched = 0;
  uint64_t diverged = 0;
  uint64_t inconclusive = 0;
  std::map<std::string, uint64_t> skipped;
  std::map<std::string, uint64_t> inconclusive_reasons;
  // Matched launches of which only some groups or values were compared.
  uint64_t partial = 0;
  uint64_t findings = 0;
  uint64_t warnings = 0;
  // The process ran with `warnings = "error"`.
  bool warnings_fail = false;
  // Commands that went through the host checks, and how often part of those was left out, by
  // reason.
  uint64_t host_commands = 0;
  std::map<std::string, uint64_t> host_gaps;
  // Launches whose finding a suppression hid. They count as inconclusive.
  uint64_t suppressed = 0;
  uint64_t captures = 0;
  // Work-groups of the launches that were replayed in slices, and how many the slices held.
  uint64_t sliced_groups = 0;
  uint64_t sliced_groups_covered = 0;
  // The same for the launches that deep mode audited.
  uint64_t audited = 0;
  uint64_t audited_groups = 0;
  uint64_t audited_groups_covered = 0;
  // Kernels by name, with how many of their launches were checked.
  std::map<std::string, uint64_t> kernels;
  std::map<std::string, KernelCoverage> sampled;
  // By reason and kernel. In a file, each is a record of its own.
  UncheckedLaunches unchecked;
  // "file:line" of each rule and suppression that matched nothing.
  std::vector<std::string> unused_rules;
  bool shadow_is_primary = false;
  // Launches that the application's own driver replayed, and how many of those the engine also ran.
  uint64_t on_own_driver = 0;
  uint64_t on_engine_too = 0;

  [[nodiscard]] uint64_t checked() const { return matched + diverged; }
  [[nodiscard]] bool fails() const {
    return findings > 0 || diverged > 0 || (warnings_fail && warnings > 0);
  }
  // Equals `launches` in a finished summary.
  [[nodiscard]] uint64_t accounted_for() const {
    uint64_t sum = checked() + inconclusive;
    for (const auto& [reason, count] : skipped) sum += count;
    return sum;
  }
};

}  // namespace clshadow
