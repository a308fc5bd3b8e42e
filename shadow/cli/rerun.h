#pragma once

#include <optional>

#include "shadow/cli/commands.h"
#include "shadow/execute/drivers.h"

namespace clshadow {

// Replaces a capture's recorded outcome by a fresh one, from another device or an edited kernel.
class Rerun {
 public:
  // Throws WrongCall if the device or the source is not there.
  Rerun(const ReplayOptions& options, const Settings& settings);

  // Throws WrongCall if the device cannot build or take the launch.
  void apply(Capture& capture);

 private:
  const Settings& settings_;
  Drivers drivers_;
  Executor* chosen_ = nullptr;
  std::optional<std::string> source_;
};

}  // namespace clshadow
