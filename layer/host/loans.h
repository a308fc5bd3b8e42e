#pragma once

#include <deque>

#include "layer/host/fingerprint.h"
#include "layer/host/journal.h"
#include "layer/host/order.h"

namespace clshadow::host {

// Host memory that a command owns until the host has seen it end, or that a map lends to the host.
struct Loan {
  enum class Kind : uint8_t { upload, download, read_map, write_map };

  Kind kind = Kind::upload;
  // In addresses.
  Area area;
  SharedCall call;
  SharedMemoryObject object;
  uint64_t queue = 0;
  uint64_t mapping = 0;
  // All the commands that use the object's storage.
  std::shared_ptr<Frontier> storage_uses;
  bool is_blocking = false;
  // A device can write this memory too, so a change need not be the host's.
  bool is_shared = false;

  Tick tick;
  bool is_pending = true;
  std::optional<Fingerprint> print;

  [[nodiscard]] bool is_map() const { return kind >= Kind::read_map; }
};

// Finds a host that touches lent memory. It cannot see the host read.
class Loans {
 public:
  Loans(Journal& journal, const Order& order) : journal_(journal), order_(order) {}

  // For a command that has been placed.
  void add(Loan loan, const Point& point, bool in_order);
  // The runtime may write here from now on, so this is the last chance to look for a change.
  void before_runtime_writes(const ByteRange& addresses);
  void before_command_writes(uint64_t storage);
  // Transfers may use the mapped memory, which may be gone before the host has seen them end.
  void before_unmap(uint64_t mapping, const ByteRange& addresses, const SharedCall& call);
  void after_learning();
  [[nodiscard]] bool owns_any_of(const ByteRange& addresses) const;
  void host_frees(const ByteRange& addresses, const SharedCall& call);
  // At exit: reports the call sites none of whose downloads the host ever waited for.
  void report_unawaited();
  // Looks for no more changes.
  void stop();

 private:
  void check_sharing(const Loan& earlier, const Loan& later);
  void check_unchanged(Loan& loan, const SharedCall& unmap = nullptr);
  void take_print(Loan& loan);
  void make_room();

  Journal& journal_;
  const Order& order_;
  std::deque<Loan> loans_;
  // Downloads for which there was no room. They may still be writing anywhere.
  Frontier forgotten_;
  std::map<const Call*, uint64_t> looks_;
  std::set<const Call*> awaited_downloads_;
  bool is_stopped_ = false;
};

}  // namespace clshadow::host
