#include "layer/host/watch.h"

#include "layer/objects/waiting.h"
#include "layer/record/lifecycle.h"

namespace clshadow::host {
namespace {

std::atomic<Watch*>& latest_watch() {
  static std::atomic<Watch*> latest = nullptr;
  return latest;
}

void block_freed(HeapBlock block) {
  Watch* running = running_watch();
  if (!running) return;
  const int error = errno;
  const ByteRange addresses{block.start, block.start + block.size};
  bool is_lent = false;
  running->locked([&] {
    is_lent =
        running->loans.owns_any_of(addresses) || running->host_pointers.owns_any_of(addresses);
  });
  if (const SharedCall call = is_lent ? running->call("free") : nullptr)
    running->locked([&] {
      running->loans.host_frees(addresses, call);
      running->host_pointers.host_frees(addresses, call);
    });
  errno = error;
}

}  // namespace

Watch::Watch(Recorder& running)
    : recorder(running),
      journal(running),
      blocks(journal, block_freed),
      objects(journal),
      loans(journal, order),
      host_pointers(journal, order) {}

SharedCall Watch::call(const char* function, cl_int status) noexcept {
  SharedCall made;
  if (!quietly([&] { made = recorder.call_here(function, status); })) locked([&] { lose_sight(); });
  return made;
}

void Watch::learn(Frontier over) {
  order.learn(std::move(over));
  loans.after_learning();
  host_pointers.after_learning();
}

void Watch::learn(const SharedPoint& point) {
  Frontier over;
  over.add(point);
  learn(std::move(over));
}

bool Watch::check_alive(const SharedObject& object, const SharedCall& call) {
  if (!objects.is_gone(object)) return true;
  // A callback is given its event whether or not the application still has it.
  if (object->kind == Object::Kind::event && is_in_callback()) return true;
  if (!is_blind) journal.report(use_after_release(*object, call->function + " uses", *call), call);
  return false;
}

void Watch::lose_sight() {
  is_blind = true;
  stop_watching_host_memory(HostGap::extension);
}

void Watch::stop_watching_host_memory(HostGap why) {
  loans.stop();
  host_pointers.stop();
  journal.tell_once(why);
}

// A forked child has a recorder of its own, and so needs a watch of its own.
Watch* running_watch() noexcept {
  Watch* latest = latest_watch();
  return latest && &latest->recorder == running_recorder() ? latest : nullptr;
}

Watch* watch() noexcept {
  if (Watch* running = running_watch()) return running;
  quietly([] {
    const LoadedSettings& loaded = layer_settings();
    Recorder* running =
        loaded.errors.empty() && loaded.settings.checks_host() ? recorder() : nullptr;
    Watch* latest = latest_watch();
    if (!running || (latest && &latest->recorder == running)) return;
    auto made = std::make_unique<Watch>(*running);
    if (latest_watch().compare_exchange_strong(latest, made.get())) std::ignore = made.release();
  });
  return running_watch();
}

void expect_other_writers() {
  if (Watch* running = watch())
    running->locked([&] { running->stop_watching_host_memory(HostGap::other_writers); });
}

}  // namespace clshadow::host
