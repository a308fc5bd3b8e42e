#include "layer/objects/waiting.h"

namespace clshadow {
namespace {

int& callback_depth() {
  thread_local int depth = 0;
  return depth;
}

}  // namespace

CallbackScope::CallbackScope() { ++callback_depth(); }
CallbackScope::~CallbackScope() { --callback_depth(); }

bool is_in_callback() { return callback_depth() > 0; }

bool may_wait_for_device() { return !is_in_callback() && unset_user_events() == 0; }

std::atomic<int>& unset_user_events() {
  static std::atomic<int> count = 0;
  return count;
}

std::atomic<bool>& has_destructor_callbacks() {
  static std::atomic<bool> has_any = false;
  return has_any;
}

}  // namespace clshadow
