#include "shadow/capture/ledger.h"

#include <cerrno>
#include <system_error>

#include "shadow/system/segment.h"

namespace clshadow {

bool SharedLedger::attach() {
  ledger_ = std::static_pointer_cast<Ledger>(attach_segment(id_));
  return ledger_ != nullptr;
}

SharedLedger::SharedLedger() : id_(make_segment(sizeof(Ledger))) {
  if (attach()) return;
  end_with_last_user();
  id_ = -1;
  ledger_ = std::make_shared<Ledger>();
}

SharedLedger::SharedLedger(int id) : id_(id) {
  if (!attach()) throw std::system_error(errno, std::generic_category(), "the layer's ledger");
  end_with_last_user();
}

void SharedLedger::end_with_last_user() const { end_segment_with_last_user(id_); }

}  // namespace clshadow
