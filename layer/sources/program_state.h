#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "layer/never_destroyed.h"
#include "layer/objects/registry.h"
#include "layer/sources/headers.h"
#include "shadow/model/launch.h"
#include "shadow/opencl/api.h"

namespace clshadow {

class ProgramState {
 public:
  // `text` is source or SPIR-V not yet built; it has no units if the program came another way.
  explicit ProgramState(Program text = {}) : text_(std::move(text)) {}

  // What the program holds for a device; null if its source is not known. No device means any.
  std::shared_ptr<const Program> built_for(cl_device_id device) const;
  void set_built(cl_device_id device, std::shared_ptr<const Program> program);
  // Reads the headers now, as the driver is about to. Null if there is no text to build.
  std::shared_ptr<const Program> prepare(const char* options, const EmbeddedHeaders& headers) const;

  std::string source() const;
  void specialize(SpecializationConstant constant);

  // Counts a launch, and gives Launch::series and Launch::turn for it.
  std::pair<uint64_t, uint64_t> take_turn(cl_command_queue queue, bool in_order);
  // Its variables have their first values again.
  void restart_series();

  bool built_in = false;

 private:
  mutable std::mutex mutex_;
  Program text_;
  uint64_t series_ = 0;
  uint64_t turns_ = 0;
  cl_command_queue last_queue_ = nullptr;
  std::map<cl_device_id, std::shared_ptr<const Program>> built_;
};

inline Registry<cl_program, ProgramState>& programs() {
  return never_destroyed<Registry<cl_program, ProgramState>>();
}

}  // namespace clshadow
