#include "layer/host/loans.h"

#include "shadow/model/text.h"

namespace clshadow::host {
namespace {

using Kind = Loan::Kind;

constexpr size_t kMostLoans = 256;
constexpr size_t kMostCounted = 4096;
constexpr const char* kWaitFirst =
    "Make the transfer blocking, or wait for its event or its queue before the host touches that "
    "memory again. A flush is not a wait.";

std::string transfer_text(const Loan& loan) {
  return cat(loan.call->function, loan.kind == Kind::upload ? " to " : " from ",
             loan.object->name(), " on queue ", loan.queue);
}

}  // namespace

void Loans::add(Loan loan, const Point& point, bool in_order) {
  if (is_stopped_ || point.is_cancelled) return;
  loan.tick = point.tick;
  const ByteRange bounds = loan.area.bounds();
  const auto comes_first = [&](const Loan& earlier) {
    return point.after.covers(earlier.tick) || (in_order && earlier.queue == loan.queue);
  };
  for (Loan& earlier : loans_) {
    if (!earlier.area.bounds().overlaps(bounds)) continue;
    if (loan.kind != Kind::upload && loan.kind != Kind::read_map) earlier.print.reset();
    if (earlier.is_pending && earlier.kind != Kind::upload) loan.is_shared = true;
    if (!comes_first(earlier)) check_sharing(earlier, loan);
  }
  if (loan.is_blocking && !loan.is_map()) return;
  // A loop that uses the same memory again needs only its last loan.
  std::erase_if(loans_, [&](Loan& earlier) {
    if (loan.is_map() || earlier.call != loan.call || earlier.area != loan.area ||
        !comes_first(earlier))
      return false;
    if (!loan.print && earlier.print && loan.kind == Kind::upload) take_print(loan);
    if (earlier.print && (!loan.print || !earlier.print->changes_in(*loan.print).empty()))
      check_unchanged(earlier);
    return true;
  });
  if (loan.kind == Kind::upload && !loan.print) take_print(loan);
  make_room();
  loans_.push_back(std::move(loan));
}

void Loans::take_print(Loan& loan) {
  if (loan.is_shared || !order_.is_over(forgotten_)) return;
  if (looks_.size() >= kMostCounted) looks_.clear();
  loan.print = Fingerprint::of(loan.area, looks_[loan.call.get()]++);
  if (loan.print && !loan.print->is_whole()) journal_.tell_once(HostGap::large_host_memory);
}

void Loans::make_room() {
  if (loans_.size() < kMostLoans) return;
  Loan& oldest = loans_.front();
  check_unchanged(oldest);
  if (oldest.kind != Kind::upload) forgotten_.clock.add(oldest.tick);
  loans_.pop_front();
  journal_.tell_once(HostGap::too_concurrent);
}

void Loans::check_sharing(const Loan& earlier, const Loan& later) {
  if (earlier.is_map() || later.is_map() ||
      (earlier.kind == Kind::upload && later.kind == Kind::upload) ||
      !earlier.area.overlaps(later.area))
    return;
  const ByteSet common = later.area.positions_of(earlier.area.bytes());
  journal_.report(
      {Cause::host_race,
       cat(transfer_text(later), " shares ", common.text(), " of its host memory with ",
           transfer_text(earlier), ", and nothing orders the two"),
       "Give each transfer memory of its own, or put the first one's event in the second one's "
       "wait list.",
       {*earlier.call, *later.call}},
      later.call);
}

void Loans::check_unchanged(Loan& loan, const SharedCall& unmap) {
  const ByteSet changed = loan.print ? loan.print->changes() : ByteSet();
  loan.print.reset();
  if (changed.empty()) return;
  HostFault fault{.calls = {*loan.call}};
  if (loan.is_map()) {
    fault.cause = Cause::mapping_misuse;
    fault.headline = cat("the host wrote within ", changed.text(), " of a map of ",
                         loan.object->name(), " that was made only for reading");
    fault.fix = "Map it with CL_MAP_READ | CL_MAP_WRITE, or the device may never get the change.";
    if (unmap) fault.calls.push_back(*unmap);
  } else {
    fault.cause = Cause::host_race;
    fault.headline =
        cat("the host changed or freed the source of a non-blocking ", transfer_text(loan),
            ", within ", changed.text(), " of it, before it had waited for the transfer");
    fault.fix = kWaitFirst;
  }
  journal_.report(std::move(fault), loan.call);
}

void Loans::before_runtime_writes(const ByteRange& addresses) {
  for (Loan& loan : loans_)
    if (loan.print && loan.area.bounds().overlaps(addresses)) check_unchanged(loan);
}

void Loans::before_command_writes(uint64_t storage) {
  for (Loan& loan : loans_) {
    if (!loan.is_map() || loan.object->storage != storage) continue;
    check_unchanged(loan);
    loan.is_shared = true;
  }
}

void Loans::before_unmap(uint64_t mapping, const ByteRange& addresses, const SharedCall& call) {
  std::erase_if(loans_, [&](Loan& loan) {
    if (loan.is_map() ? loan.mapping != mapping : !loan.area.bounds().overlaps(addresses))
      return false;
    check_unchanged(loan, call);
    return true;
  });
}

void Loans::after_learning() {
  std::erase_if(loans_, [&](Loan& loan) {
    if (!loan.is_pending || !order_.is_over(loan.tick)) return false;
    loan.is_pending = false;
    if (loan.kind == Kind::download && awaited_downloads_.size() < kMostCounted)
      awaited_downloads_.insert(loan.call.get());
    if (loan.kind != Kind::read_map) {
      check_unchanged(loan);
      return true;
    }
    // Where the device shares the memory, a command that is still running would change it.
    if (order_.is_over(*loan.storage_uses)) take_print(loan);
    return !loan.print;
  });
}

bool Loans::owns_any_of(const ByteRange& addresses) const {
  return std::ranges::any_of(loans_, [&](const Loan& loan) {
    return !loan.is_map() && loan.area.bounds().overlaps(addresses);
  });
}

void Loans::host_frees(const ByteRange& addresses, const SharedCall& call) {
  std::erase_if(loans_, [&](const Loan& loan) {
    if (loan.is_map() || !loan.area.bounds().overlaps(addresses)) return false;
    journal_.report({Cause::host_race,
                     cat("the host freed a block of ", counted(addresses.size(), "byte"),
                         " before it had waited for the non-blocking ", transfer_text(loan),
                         ", which uses ", loan.area.size(), " of them"),
                     kWaitFirst,
                     {*loan.call, *call}},
                    call);
    return true;
  });
}

// The last download of a loop may be one that nobody needs, so a site that was ever waited for is
// let off.
void Loans::report_unawaited() {
  for (const Loan& loan : loans_) {
    if (loan.kind != Kind::download || awaited_downloads_.size() >= kMostCounted ||
        !awaited_downloads_.insert(loan.call.get()).second)
      continue;
    journal_.tell(HostFault{Cause::host_race,
                            cat("the host never waited for the non-blocking ", transfer_text(loan),
                                ", so the ", counted(loan.area.size(), "byte"),
                                " of its result may not have come when it read them"),
                            kWaitFirst,
                            {*loan.call}});
  }
}

void Loans::stop() {
  is_stopped_ = true;
  loans_.clear();
}

}  // namespace clshadow::host
