#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "shadow/model/launch.h"

namespace clshadow {

// 32 hexadecimal digits of XXH3.
std::string digest_of(std::string_view bytes);

// The same 128 bits as two numbers.
using Digest = std::array<uint64_t, 2>;
Digest short_digest_of(std::string_view bytes);

// 64 bits of the same, going on from `seed`.
uint64_t hash_of(std::string_view bytes, uint64_t seed);

// Gives the program its digest.
std::shared_ptr<const Program> seal(Program program);

}  // namespace clshadow
