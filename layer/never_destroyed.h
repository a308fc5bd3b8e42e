#pragma once

namespace clshadow {

// The one instance of T. It is never destroyed: drivers call back, and applications call OpenCL,
// after static destructors have run.
template <class T>
T& never_destroyed() {
  static T& instance = *new T();
  return instance;
}

}  // namespace clshadow
