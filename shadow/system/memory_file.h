#pragma once

#include <string_view>

#include "shadow/system/descriptor.h"
#include "shadow/system/mapping.h"

namespace clshadow {

// Whether `ulimit -f` lets a file grow so large, even one in memory. If not, errno says so.
bool within_file_size_limit(uint64_t size);

// A nameless, zero-filled file in memory. On failure it is invalid, and errno says why.
Descriptor memory_file(const char* purpose, uint64_t size);
// One that holds these bytes, and is at its start.
Descriptor memory_file_of(const char* purpose, std::string_view bytes);

}  // namespace clshadow
