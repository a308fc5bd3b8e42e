#include "layer/sources/program_state.h"

#include <algorithm>
#include <atomic>

#include "shadow/capture/digest.h"

namespace clshadow {

std::shared_ptr<const Program> ProgramState::built_for(cl_device_id device) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = built_.find(device); found != built_.end()) return found->second;
  // A sub-device runs what was built for its parent.
  const bool all_alike = !built_.empty() && std::ranges::all_of(built_, [&](const auto& entry) {
    return entry.second == built_.begin()->second;
  });
  return all_alike ? built_.begin()->second : nullptr;
}

void ProgramState::set_built(cl_device_id device, std::shared_ptr<const Program> program) {
  const std::lock_guard lock(mutex_);
  built_[device] = std::move(program);
}

std::shared_ptr<const Program> ProgramState::prepare(const char* options,
                                                     const EmbeddedHeaders& headers) const {
  std::unique_lock lock(mutex_);
  Program program = text_;
  lock.unlock();
  if (program.units.empty()) return nullptr;
  Unit& unit = program.units[0];
  unit.options = options ? options : "";
  unit = with_headers(std::move(unit), headers);
  return seal(std::move(program));
}

std::string ProgramState::source() const {
  const std::lock_guard lock(mutex_);
  return text_.units.empty() ? "" : text_.units[0].source;
}

void ProgramState::specialize(SpecializationConstant constant) {
  const std::lock_guard lock(mutex_);
  text_.constants.push_back(std::move(constant));
}

std::pair<uint64_t, uint64_t> ProgramState::take_turn(cl_command_queue queue, bool in_order) {
  static std::atomic<uint64_t> last_series = 0;
  const std::lock_guard lock(mutex_);
  if (turns_ == 0)
    series_ = ++last_series;
  else if (!in_order || queue != last_queue_)
    series_ = 0;
  last_queue_ = queue;
  return {series_, turns_++};
}

void ProgramState::restart_series() {
  const std::lock_guard lock(mutex_);
  turns_ = 0;
}

}  // namespace clshadow
