#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shadow/model/element_type.h"
#include "shadow/model/finding.h"

namespace clshadow {

// How a user wants some arguments of some kernels compared.
struct Rule {
  std::string kernel = "*";
  // A pattern for the argument's name, or its index.
  std::string argument = "*";
  bool exact = false;
  bool unordered = false;
  bool ignore = false;
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<double> ulp;
  std::optional<ElementType> type;
  // "file:line".
  std::string place;

  // The user's word replaces the measured variation.
  [[nodiscard]] bool sets_tolerance() const { return exact || absolute || relative || ulp; }
};

struct Suppression {
  std::string kernel = "*";
  std::optional<Cause> cause;
  // A pattern for a function, file or module in the stack of one of the calls; empty for any.
  std::string caller;
  std::string place;
};

}  // namespace clshadow
