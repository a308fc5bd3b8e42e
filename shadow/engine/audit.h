#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/capture/journal_fields.h"
#include "shadow/source/parse/syntax.h"

// What a checker asks of the engine, and what the engine answers. It is all data: the words of a
// finding are chosen in shadow/diagnose/kernel/.
namespace clshadow {

// Both numbers are linear. The item counts within a group of the full local size.
struct WorkItem {
  uint64_t group = 0;
  uint32_t item = 0;
  auto operator<=>(const WorkItem&) const = default;
};

// Stands for the work-item of an asynchronous copy, which the whole group makes.
inline constexpr uint32_t kWholeGroup = UINT32_MAX;

struct Variable {
  std::string name;
  Space space = Space::private_memory;
  uint64_t size = 0;
  // The bytes that one step of each subscript moves. Empty for an argument or a lone value.
  std::vector<uint64_t> strides;
  std::optional<uint32_t> argument;
  Place place;
  // For memory that no argument names: a program's variable, or what a stored pointer leads to.
  std::optional<uint32_t> allocation;
};

// One work-item at one place in the kernel.
struct Step {
  enum class Action : uint8_t { read, write, atomic, barrier, group_function, copy, other };
  Action action = Action::other;
  WorkItem who;
  // The place itself, then the calls that led there. Empty if the work-item has finished.
  std::vector<Place> places;
  // The built-in function, or the function that lacks a return.
  std::string function;
};

struct Sighting {
  static constexpr size_t kMostGroups = 4096;

  enum class Kind : uint8_t {
    divergence,  // `count` work-items got to the step, and the other one did not
    divergent_arguments,
    outside,
    outside_member,  // an array of `count` bytes inside a struct, which `offset` counts from
    outside_image,
    null_pointer,
    wild_pointer,
    race,
    unset_pointer,
    misaligned,  // `count` is the alignment
    constant_write,
    unawaited_copy,
    invalid_event,
    unreachable,
    // The kinds from here on are faults only if they change the output.
    possible_race,
    // The kinds from here on make a value that OpenCL leaves open, which `Poison` can change.
    unset,
    missing_return,
    division,
    conversion,
    narrow_multiply,
    overflow,
    image_coordinate,
    image_format,  // the step's function is not for this image's channel type
    image_sampler,
    fourth_lane,
    // Most devices agree on these, so they count only where the devices do not.
    bad_operands,  // to the step's function
    bad_bool,
    // No fault, and seen only on request. The step's function names the operation.
    non_finite,
    // Seen only on request too. The other step is the work-item's own write.
    restricted,  // `count` is the argument that it wrote through
    punned,      // the steps' functions name the types
  };
  Kind kind = Kind::outside;
  uint32_t site = 0;
  Step step;
  // The earlier access of a race, or where another work-item went instead.
  std::optional<Step> other;
  std::optional<Variable> variable;
  int64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t count = 0;
  // The conditions above a barrier, or the barrier that does not fence a race's memory.
  std::vector<Place> related;
  std::vector<uint64_t> groups;

  [[nodiscard]] bool is_certain() const { return kind < Kind::possible_race; }
  // Healthy kernels often have these, and throw the value away.
  [[nodiscard]] bool is_commonplace() const { return kind >= Kind::fourth_lane; }
  [[nodiscard]] bool needs_a_difference() const { return kind >= Kind::bad_operands; }
  [[nodiscard]] bool leaves_value_open() const { return kind >= Kind::unset; }
};

// Other values for what OpenCL leaves open. Without it, unset memory reads as zeros.
struct Poison {
  static constexpr uint32_t kPatterns = 3;
  // From 1 to kPatterns, or 0 for none.
  uint32_t pattern = 0;
  // Empty for every site.
  std::vector<uint32_t> sites;
};

struct Address {
  uint32_t allocation = 0;
  uint64_t offset = 0;
};

// The bytes that a launch reads, writes or updates atomically through one argument.
struct Touch {
  static constexpr size_t kMostRanges = 1 << 20;

  // As Use::argument counts.
  uint32_t argument = 0;
  Step::Action action = Step::Action::read;
  // Counted from the start of the allocation.
  ByteSet bytes;
  bool is_cut_short = false;
  // Where it touches the first of them, or the first of EngineOptions::traced_bytes.
  std::vector<Place> places;
};

// Which words of memory with addresses are pointers, and to what.
struct PointerReading {
  // For the address at which one allocation ends and another starts. With `unrecorded`, memory
  // that was left out is taken to start wherever no other does.
  enum class Border : uint8_t { start, end_if_after_pointer_inside, end, unrecorded };
  Border border = Border::start;
  // By allocation: bytes that hold no pointers, whatever they look like.
  std::vector<ByteSet> numbers;
};

struct EngineOptions {
  // Groups and work-items run from the last to the first.
  bool reversed = false;
  uint32_t sub_group_width = 32;
  Poison poison;
  // Addresses whose last writer is wanted.
  std::vector<Address> watched;
  // Without this, the output is sent only if some sighting needs it to be judged.
  bool wants_output = false;
  // Only the edge groups start after this many seconds.
  double budget = 0;
  // The run is given up when no group has ended for this many seconds.
  double patience = 0;
  // Whether to report the launch's touches, and by allocation which bytes' places are wanted.
  bool traces = false;
  std::vector<ByteSet> traced_bytes;
  bool sees_non_finite = false;
  bool sees_aliasing = false;
  PointerReading pointers;
};

struct EngineJob {
  static constexpr uint8_t kTag = 20;
  // With a portable program, and a local size.
  Launch launch;
  // The extensions and features that the compiler claims, separated by spaces.
  std::string extensions;
  EngineOptions options;
};

struct EngineProgress {
  static constexpr uint8_t kTag = 21;
  uint64_t groups_done = 0;
};

struct EngineReport {
  static constexpr uint8_t kTag = 22;
  // Groups that ran to their end with every access checked.
  uint64_t groups_covered = 0;
  // Why the others did not, unless a sighting stopped them.
  std::string gap;
  bool never_ended = false;
  // A pointer led to memory that the application may have, and that the launch does not.
  bool left_recording = false;
  std::vector<Sighting> sightings;
  // One for each watched address. Nothing where no work-item wrote.
  std::vector<std::optional<Step>> writers;
  // Whether every group ran to its end. Only then is there an output.
  bool completed = false;
  // One for each allocation, if sent. An empty one is as it was before.
  std::vector<Blob> after;
  // Where the engine had each allocation. Any word that it wrote and that points into one has been
  // changed to the recorded address.
  std::vector<uint64_t> starts;
  std::string printed;
  // The kernel uses the results of atomics, so that another order may validly change its output.
  bool order_matters = false;
  // It uses sub-groups, and does not fix their width.
  bool width_matters = false;
  // Some memory that it writes has two types, or two arguments of which one is `restrict`.
  bool may_alias = false;
  std::vector<Touch> touches;
  double seconds = 0;
};

void fields(auto& visit, Place& v) { visit(v.line, v.header); }
void fields(auto& visit, WorkItem& v) { visit(v.group, v.item); }
void fields(auto& visit, Variable& v) {
  visit(v.name, v.space, v.size, v.strides, v.argument, v.place, v.allocation);
}
void fields(auto& visit, Step& v) { visit(v.action, v.who, v.places, v.function); }
void fields(auto& visit, Sighting& v) {
  visit(v.kind, v.site, v.step, v.other, v.variable, v.offset, v.bytes, v.count, v.related,
        v.groups);
}
void fields(auto& visit, Poison& v) { visit(v.pattern, v.sites); }
void fields(auto& visit, Address& v) { visit(v.allocation, v.offset); }
void fields(auto& visit, Touch& v) {
  visit(v.argument, v.action, v.bytes, v.is_cut_short, v.places);
}
void fields(auto& visit, PointerReading& v) { visit(v.border, v.numbers); }
void fields(auto& visit, EngineOptions& v) {
  visit(v.reversed, v.sub_group_width, v.poison, v.watched, v.wants_output, v.budget, v.patience,
        v.traces, v.traced_bytes, v.sees_non_finite, v.sees_aliasing, v.pointers);
}
void fields(auto& visit, EngineJob& v) { visit(v.launch, v.extensions, v.options); }
void fields(auto& visit, EngineProgress& v) { visit(v.groups_done); }
void fields(auto& visit, EngineReport& v) {
  visit(v.groups_covered, v.gap, v.never_ended, v.left_recording, v.sightings, v.writers,
        v.completed, v.after, v.starts, v.printed, v.order_matters, v.width_matters, v.may_alias,
        v.touches, v.seconds);
}

}  // namespace clshadow
