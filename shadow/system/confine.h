#pragma once

#include <string>

// Kernels are foreign code, and a CPU driver runs them in this process. Call these before the
// driver starts threads. Each returns false where the system does not offer the means.
namespace clshadow {

bool deny_network();
bool deny_writes_outside(const std::string& folder);

}  // namespace clshadow
