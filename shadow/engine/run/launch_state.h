#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "shadow/engine/run/hand_overs.h"
#include "shadow/engine/run/image.h"
#include "shadow/engine/run/trace.h"
#include "shadow/model/addresses.h"
#include "shadow/system/mapping.h"

namespace clshadow::engine {

// Zeros that take no memory until they are touched. Throws NotCovered.
Mapping fresh_memory(uint64_t bytes);

// What all groups of one run share: the arguments, global memory and its cells.
struct LaunchState {
  LaunchState(const Kernel& compiled, const EngineJob& asked, unsigned threads);

  // Cells for an object of this size, in memory from `allocate`.
  [[nodiscard]] Cells cells_for(const Object& storage, uint64_t size,
                                const std::function<char*(uint64_t)>& allocate) const;
  [[nodiscard]] WorkItem work_item(const Moment& moment) const;
  [[nodiscard]] Step step_at(uint32_t site, const Moment& moment) const;
  [[nodiscard]] std::optional<Step> last_writer(const Address& address) const;
  // By allocation; empty where the kernel cannot have written.
  [[nodiscard]] std::vector<Blob> output() const;
  // By allocation: its address here.
  [[nodiscard]] std::vector<uint64_t> starts() const;

  const Kernel& kernel;
  const EngineJob& job;
  const Range& range;
  const StampFormat format;
  const uint32_t sub_group_width;
  // Other threads may touch a cell of global memory at the same time.
  const bool is_parallel;
  // A pointer may then lead to memory that the application has and the launch does not.
  const bool may_hold_pointers;
  const AddressMap recorded;
  // By object. Each group fills in its own local memory.
  std::vector<ObjectState> objects;
  std::vector<Cells> cells;
  std::vector<std::optional<Image>> images;
  std::vector<const char*> arguments;
  std::optional<HandOvers> hand_overs;
  std::optional<Trace> trace;
  std::atomic<bool> left_recording = false;

  std::mutex print_mutex;
  std::string printed;

 private:
  void bind_memory(uint32_t object, const Argument& argument);
  uint64_t pointer_for(size_t parameter);
  void move_stored_pointers();

  // By allocation: the object that is its storage, or kNullObject.
  std::vector<uint32_t> storage_;
  std::vector<uint64_t> pointers_;
  std::vector<Mapping> memory_;
  std::deque<std::string> values_;
};

// The size of one group, which is smaller at the far edges of a range that groups do not divide.
Triple size_of_group(const Range& range, const Triple& group);

// SYCL's hosts size their launches by the width of a sub-group, so SPIR-V is run at the primary's.
bool has_fixed_width(const Launch& launch);

}  // namespace clshadow::engine
