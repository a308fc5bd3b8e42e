#pragma once

#include <string>
#include <vector>

#include "shadow/system/environment.h"

// The lists that the exec functions take.
namespace clshadow {

// It ends with a null pointer.
inline std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& one : strings) pointers.push_back(one.data());
  pointers.push_back(nullptr);
  return pointers;
}

inline std::vector<std::string> assignments_of(const Environment& environment) {
  std::vector<std::string> variables;
  variables.reserve(environment.size());
  for (const auto& [name, value] : environment)
    variables.push_back(std::string(name).append("=").append(value));
  return variables;
}

}  // namespace clshadow
