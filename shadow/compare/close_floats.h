#pragma once

#include <cstddef>

// The quick test, with vector instructions: whether each pair is identical, or two normal numbers
// at most `ulps` apart.
namespace clshadow {

bool all_close_floats(const char* a, const char* b, size_t count, int ulps);
bool all_close_doubles(const char* a, const char* b, size_t count, int ulps);

}  // namespace clshadow
