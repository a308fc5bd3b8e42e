#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "shadow/model/launch.h"

namespace clshadow {

inline Process this_process(std::string name) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {static_cast<uint32_t>(getpid()), std::move(name), host.data()};
}

}  // namespace clshadow
