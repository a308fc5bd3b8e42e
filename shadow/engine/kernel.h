#pragma once

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

#include "shadow/engine/audit.h"
#include "shadow/model/element_type.h"

// What the compiling half of the engine hands to the running half, and the memory that compiled
// code shares with it.
namespace clshadow::engine {

// Ends an audit that cannot be made. The text says why, and completes "because ...".
struct NotCovered : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A kernel's pointers are not real addresses. The upper bits name the object that a pointer came
// from, so that no arithmetic or copy can make it a valid pointer into a neighbour.
inline constexpr int kOffsetBits = 44;
inline constexpr uint32_t kNullObject = 0;
// What a pointer variable holds until it is assigned.
inline constexpr uint32_t kUnsetObject = 1;
inline constexpr uint64_t address_of(uint32_t object) { return uint64_t{object} << kOffsetBits; }
inline constexpr uint64_t object_at(uint64_t address) {
  return (address + (uint64_t{1} << (kOffsetBits - 1))) >> kOffsetBits;
}

// The alignment of OpenCL's largest type.
inline constexpr uint64_t kWidestAlignment = 128;

// An argument's memory, or a variable that is not kept in registers.
struct Object {
  Variable variable;
  bool is_restrict = false;
  // The first object over the same allocation. The facts below are kept there.
  uint32_t storage = 0;
  bool is_written = false;
  bool has_checked_reads = false;
  bool has_atomics = false;
  bool may_be_aliased = false;
  // The size that divides all accesses and their offsets: one cell of the race check.
  uint32_t granule = 16;
  // For a private variable that hooks reach: where it is in ItemState::variables.
  std::optional<uint64_t> private_offset;
  // For a program's constant.
  const char* constant_data = nullptr;
};

// What an atomic or a group function does with its values.
enum class Operation : uint8_t {
  add,
  subtract,
  multiply,
  minimum,
  maximum,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,
  load,
};

// How the work-items that meet at a site get their results.
enum class Meeting : uint8_t {
  barrier,
  wait_for_copies,
  reduce,
  inclusive_scan,
  exclusive_scan,
  broadcast,
  broadcast_first,
  shuffle,
  ballot,
  elect,
  // No meeting: a work-item that polls memory lets the others run.
  yield,
};

inline constexpr uint32_t kLocalFence = 1;
inline constexpr uint32_t kGlobalFence = 2;

// One instruction of the kernel, once every call has been inlined.
struct Site {
  // For an access: its object if that is always the same, and its size.
  uint32_t object = kNullObject;
  uint32_t bytes = 0;
  uint32_t alignment = 1;
  // Its number among the sites that the race check stamps cells with, from 1.
  uint32_t stamp = 0;
  Step::Action action = Step::Action::other;
  // What a failed requirement or an open value at this site is.
  Sighting::Kind kind = Sighting::Kind::outside;
  // A read that only guesses what an atomic will find, or that tests a flag before it is set.
  bool guesses_for_atomic = false;
  bool only_tests = false;
  bool stores_constant = false;
  // What it reads goes into local memory, so a barrier that fences only that still waits for it.
  bool feeds_local_memory = false;
  // For an atomic.
  bool acquires = false;
  bool releases = false;
  Operation operation = Operation::add;
  Scalar scalar = Scalar::u32;
  // For a meeting.
  Meeting meeting = Meeting::barrier;
  bool in_sub_group = false;
  bool needs_everyone = true;
  // The memory that it fences, unless the kernel works that out as it runs.
  std::optional<uint32_t> fences = 0;
  // An access by an asynchronous copy.
  bool is_asynchronous = false;
  // The size of an array inside a struct.
  uint64_t count = 0;
  std::vector<Place> places;
  std::vector<Place> related;
  std::string function;
  // What an access takes its bytes for, unless it may take any.
  std::string type;
};

struct ObjectState {
  char* data = nullptr;
  // One byte for each of `data`, not 0 until that is written. Null if all count as written.
  char* unset = nullptr;
  // Valid offsets are below `size`. An argument's pointer is at `start`.
  uint64_t size = 0;
  uint64_t start = 0;
};

// What a work-item brings to a meeting, and takes from it.
struct Operands {
  alignas(kWidestAlignment) std::array<char, kWidestAlignment> value{};
  // A barrier's flags, or the work-item whose value is wanted.
  uint64_t selector = 0;
};

struct ItemState {
  Triple global_id{};
  Triple local_id{};
  uint64_t local_linear_id = 0;
  char* variables = nullptr;
  Operands* operands = nullptr;
  // Where the next step starts; 0 at the kernel's start.
  uint64_t resume = 0;
};

struct GroupState {
  Triple group_id{};
  Triple local_size{};
  Triple enqueued_local_size{};
  Triple groups{};
  Triple global_size{};
  Triple global_offset{};
  uint64_t dimensions = 1;
  uint64_t sub_group_width = 1;
  ObjectState* objects = nullptr;
  // The bytes of each argument.
  const char* const* arguments = nullptr;
  // A value on its way to or from a hook.
  std::array<char, kWidestAlignment> passed{};
};

// Runs a work-item up to its next meeting and returns that site, or to its end and returns 0.
using StepFunction = uint32_t (*)(GroupState* group, ItemState* item, char* frame);

// Compiled loops poll this, so that one that never ends can be left.
inline std::atomic<bool>
    stop_requested;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

struct Kernel {
  std::vector<Object> objects = std::vector<Object>(kUnsetObject + 1);
  std::vector<Site> sites = std::vector<Site>(1);
  // By Site::stamp.
  std::vector<uint32_t> stamped_sites{0};
  // By parameter; kNullObject for one that is passed as a plain value.
  std::vector<uint32_t> parameter_objects;
  uint64_t frame_bytes = 0;
  uint64_t private_bytes = 0;
  bool has_meetings = false;
  bool order_matters = false;
  bool uses_sub_groups = false;
  uint32_t required_sub_group_width = 0;
  bool is_optimized = false;
  // Every access to an argument's memory goes through a hook.
  bool is_traced = false;
  // The same for memory that may be aliased.
  bool sees_aliasing = false;
  StepFunction step = nullptr;

  [[nodiscard]] bool watches_aliases_of(uint32_t object) const {
    return sees_aliasing && objects[objects[object].storage].may_be_aliased;
  }
};

}  // namespace clshadow::engine
