#pragma once

#include <functional>
#include <set>

#include "shadow/engine/audit.h"
#include "shadow/engine/splice.h"
#include "shadow/execute/disposable_process.h"

namespace clshadow {

// The checker's end of clshadow-engine, which is started when first needed and again after it dies.
class Engine {
 public:
  using Progress = std::function<void(uint64_t groups_done)>;

  explicit Engine(OpenDevice confinement) : confinement_(std::move(confinement)) {}

  // An engine that fails covers nothing, and the report's gap says why. `limit` is for compiling.
  EngineReport run(const EngineJob& job, Seconds limit, const Progress& progress = {});
  // Nothing if the engine fails.
  std::optional<std::string> splice(const SpliceJob& job, Seconds limit);
  void stop() { process_.stop(); }

 private:
  OpenDevice confinement_;
  DisposableProcess process_;
  // It keeps all that it has compiled, so it is replaced after many kernels.
  std::set<std::string> kernels_;
};

}  // namespace clshadow
