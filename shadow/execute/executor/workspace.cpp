#include "shadow/execute/executor/workspace.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "shadow/execute/executor/session.h"
#include "shadow/system/files.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

constexpr char kMarginByte = '\xa5';
constexpr size_t kGuardBytes = size_t{1} << 20;

std::optional<size_t> first_change(std::span<const char> margin) {
  if (margin.empty() || (margin[0] == kMarginByte &&
                         std::memcmp(margin.data(), margin.data() + 1, margin.size() - 1) == 0))
    return std::nullopt;
  return std::ranges::find_if(margin, [](char byte) { return byte != kMarginByte; }) -
         margin.begin();
}

}  // namespace

void Workspace::place(Area& area, size_t size, Placement placement) {
  const size_t margin = page_size();
  const size_t needed = round_up(size, page_size()) + 2 * margin;
  if (area.mapping.size() < needed + 2 * kGuardBytes ||
      area.mapping.size() > 4 * needed + 64 * kGuardBytes) {
    area.mapping = Mapping();
    area.mapping = Mapping(needed + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
    if (!area.mapping ||
        mprotect(area.mapping.data() + kGuardBytes, needed, PROT_READ | PROT_WRITE) != 0) {
      area.mapping = Mapping();
      throw JobFailure(Outcome::Status::failed, "out of memory");
    }
    madvise(area.mapping.data() + kGuardBytes, needed, MADV_HUGEPAGE);
  }
  char* const first = area.mapping.data() + kGuardBytes;
  char* const last = area.mapping.data() + area.mapping.size() - kGuardBytes;
  char* start = first + margin;
  if (placement == Placement::guard_before) start = first;
  if (placement == Placement::guard_behind) start = last - size;
  area.data = {start, size};
  area.front_margin = {start == first ? first : start - margin, start};
  area.back_margin = {start + size, start + size == last ? 0 : margin};
  std::ranges::fill(area.front_margin, kMarginByte);
  std::ranges::fill(area.back_margin, kMarginByte);
}

void Workspace::fill(const Job& job) {
  used_ = job.launch.allocations.size();
  if (areas_.size() < used_) areas_.resize(used_);
  for (size_t i = 0; i < used_; ++i) {
    const Blob& before = job.launch.allocations[i].before;
    place(areas_[i], before.size(), job.placement);
    copy_in_parallel(before.view(), areas_[i].data.data());
  }
}

std::vector<Overrun> Workspace::overruns() const {
  std::vector<Overrun> found;
  for (uint32_t i = 0; i < used_; ++i)
    for (const std::span<char> margin : {areas_[i].back_margin, areas_[i].front_margin})
      if (const auto at = first_change(margin))
        found.push_back({i, margin.data() + *at - areas_[i].data.data()});
  return found;
}

std::optional<Overrun> Workspace::locate_fault(const char* address) const {
  for (uint32_t i = 0; i < used_; ++i) {
    const Mapping& mapping = areas_[i].mapping;
    if (address >= mapping.data() && address < mapping.data() + mapping.size())
      return Overrun{i, address - areas_[i].data.data()};
  }
  return std::nullopt;
}

void Workspace::report_guard_faults() const {
  static const Workspace* watched = nullptr;
  watched = this;
  struct sigaction action {};
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    const auto overrun = watched->locate_fault(static_cast<const char*>(fault->si_addr));
    if (!overrun) return;
    // One write, because several threads may fault at once.
    std::array<char, kGuardMark.size() + sizeof(Overrun)> report{};
    std::ranges::copy(bytes_of(*overrun), std::ranges::copy(kGuardMark, report.begin()).out);
    write_all(STDERR_FILENO, {report.data(), report.size()});
    _exit(1);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace clshadow
