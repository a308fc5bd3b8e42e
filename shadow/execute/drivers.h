#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "shadow/execute/engine.h"
#include "shadow/execute/executor.h"

namespace clshadow {

// The drivers on this machine, by the part that each plays. For one thread; each is looked for
// when first asked for, and is null if it is not there.
class Drivers {
 public:
  // A live launch names a library that the application has just loaded. A capture could name any
  // file, so its library is used only if it is installed.
  enum class Launches : uint8_t { live, captured };

  Drivers(const Settings& settings, Launches launches) : settings_(settings), launches_(launches) {}

  Executor* open(const DriverSpec& spec);
  Executor* shadow();
  // Why there is no shadow, with the remedy.
  [[nodiscard]] const std::string& shadow_problem() const { return shadow_problem_; }
  // CPU devices of other drivers than the shadow's.
  const std::vector<Executor*>& other_cpus();
  // PoCL with another way of compiling work-groups.
  Executor* shadow_variant();
  // The shadow with one thread, if it can be had so, for launches that are not worth waking more.
  Executor* narrow_shadow();
  Executor* simulator();
  Engine& engine();
  // The application's device, in a process of its own.
  Executor* primary(const Device& device);
  // The same, confined, if it is a CPU device that the application has just loaded.
  Executor* primary_as_shadow(const Device& device);
  // Any installed device, by name pattern or ICD library.
  Executor* named(const std::string& choice);

  // Ends the executors' processes, which start again when needed. No kernel can damage the engine.
  void stop_all();

 private:
  [[nodiscard]] DriverSpec confined(const std::string& library) const;

  const Settings& settings_;
  Launches launches_;
  std::map<std::string, std::unique_ptr<Executor>> executors_;
  std::optional<Engine> engine_;
  std::optional<Executor*> shadow_;
  std::string shadow_problem_;
  std::string last_problem_;
  std::optional<std::vector<Executor*>> other_cpus_;
};

void limit_build_cache(uint64_t limit);

}  // namespace clshadow
