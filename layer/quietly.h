#pragma once

#include <exception>

namespace clshadow {

// Runs our own bookkeeping, whose failure must not reach the application.
template <class Work>
bool quietly(Work&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace clshadow
