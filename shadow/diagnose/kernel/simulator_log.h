#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shadow/model/finding.h"
#include "shadow/source/parse/syntax.h"

namespace clshadow {

struct SimulatorReport {
  Cause cause = Cause::unknown;
  std::string message;
  std::vector<Place> places;
  // As the simulator gives them: "Global(3,0,0) Local(3,0,0)".
  std::vector<std::string> work_items;
};

struct SimulatorLog {
  std::vector<SimulatorReport> reports;
  // The simulator met something that it cannot do, so its results mean nothing.
  bool gave_up = false;
};

// Reads what Oclgrind writes to standard error. Anything that it does not know is passed over.
SimulatorLog read_simulator_log(std::string_view text);

}  // namespace clshadow
