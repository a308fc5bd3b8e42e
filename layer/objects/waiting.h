#pragma once

#include <atomic>

namespace clshadow {

// False when waiting for the device could deadlock: queued work may depend on a user event that
// the application has yet to set, or this thread is the driver's, inside a callback.
bool may_wait_for_device();
bool is_in_callback();

// Marks this thread as running a callback for as long as it lives.
struct CallbackScope {
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};

// How many user events the application has made and not yet set.
std::atomic<int>& unset_user_events();
// Whether it has ever asked to be called when an object is destroyed.
std::atomic<bool>& has_destructor_callbacks();

}  // namespace clshadow
