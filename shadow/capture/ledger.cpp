#include "shadow/capture/ledger.h"

#include <sys/shm.h>

#include <cerrno>
#include <system_error>

namespace clshadow {

bool SharedLedger::attach() {
  void* memory = shmat(id_, nullptr, 0);
  if (reinterpret_cast<intptr_t>(memory) == -1) return false;
  ledger_.reset(static_cast<Ledger*>(memory), shmdt);
  return true;
}

SharedLedger::SharedLedger() : id_(shmget(IPC_PRIVATE, sizeof(Ledger), 0600)) {
  if (attach()) return;
  end_with_last_user();
  id_ = -1;
  ledger_ = std::make_shared<Ledger>();
}

SharedLedger::SharedLedger(int id) : id_(id) {
  if (!attach()) throw std::system_error(errno, std::generic_category(), "the layer's ledger");
  end_with_last_user();
}

// Linux still lets others attach to a segment that is marked for removal.
void SharedLedger::end_with_last_user() const { shmctl(id_, IPC_RMID, nullptr); }

}  // namespace clshadow
