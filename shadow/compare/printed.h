#pragma once

#include <string>
#include <vector>

#include "shadow/model/finding.h"

// Compares what two runs of a kernel printed. Lines may come in any order, and numbers are values.
namespace clshadow {

struct PrintingRules {
  // A kernel that only moves floats prints the same values everywhere.
  bool rounds = false;
  // Addresses are each device's own.
  bool has_addresses = false;
  // A line is made by several calls, which other work-items may come between.
  bool splits_lines = false;
};

// The lines that differ, in pairs. One that the other run lacks is paired with an empty text.
// `samples` are valid variations of the shadow's run, which show how far each number may move.
std::vector<PrintedDifference> compare_printed(std::string_view primary, std::string_view shadow,
                                               const PrintingRules& rules,
                                               const std::vector<std::string>& samples = {});

}  // namespace clshadow
