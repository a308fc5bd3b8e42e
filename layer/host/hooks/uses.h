#pragma once

#include "layer/host/watch.h"

namespace clshadow::host {

// Reports those of a call's arguments that are objects which have been released. It takes the stack
// only then. False if there are any.
template <class... Arguments>
bool check_arguments(const char* function, Arguments... arguments) noexcept {
  Watch* running = running_watch();
  if (!running) return true;
  std::vector<SharedObject> gone;
  const auto look_at = [&]<class Argument>(Argument argument) {
    if constexpr (kind_of<Argument>().has_value())
      if (SharedObject object = running->objects.find(argument); running->objects.is_gone(object))
        gone.push_back(std::move(object));
  };
  running->locked([&] { (look_at(arguments), ...); });
  bool are_alive = true;
  if (const SharedCall call = gone.empty() ? nullptr : running->call(function))
    running->locked([&] {
      for (const SharedObject& object : gone) are_alive &= running->check_alive(object, call);
    });
  return are_alive;
}

}  // namespace clshadow::host
