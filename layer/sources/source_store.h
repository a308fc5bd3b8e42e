#pragma once

#include <memory>
#include <string_view>

#include "shadow/model/launch.h"

// Remembers, across runs, which source each program binary was built from. One file for each
// binary, named by its digest and replaced atomically, so that processes need no lock.
namespace clshadow {

// Drops the entries that were used longest ago to stay within `limit` bytes.
void remember_source(std::string_view binary, const Program& program, uint64_t limit);
// Null if the binary is unknown or its entry is damaged.
std::shared_ptr<const Program> recall_source(std::string_view binary);

}  // namespace clshadow
