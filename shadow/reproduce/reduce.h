#pragma once

#include <functional>

#include "config/settings.h"
#include "shadow/model/launch.h"

namespace clshadow {

struct Reduction {
  // With the captured device's output for the smaller launch. Nothing if none was found.
  std::optional<Capture> capture;
  // Why there is none, or why a smaller one might still be found.
  std::string remark;
};

// Cuts down a launch's source, arguments and range for as long as the captured device shows the
// same fault. It tells of its progress on standard error.
Reduction reduce(const Capture& capture, const Settings& settings,
                 const std::function<bool()>& is_interrupted);

size_t line_count(const Program& program);

}  // namespace clshadow
