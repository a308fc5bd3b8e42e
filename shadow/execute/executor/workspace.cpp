#include "shadow/execute/executor/workspace.h"

#include <algorithm>
#include <cstring>

#include "shadow/execute/executor/session.h"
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

void Workspace::place(Area& area, size_t size) {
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
  char* const start = area.mapping.data() + kGuardBytes + margin;
  area.data = {start, size};
  area.front_margin = {start - margin, margin};
  area.back_margin = {start + size, margin};
  std::ranges::fill(area.front_margin, kMarginByte);
  std::ranges::fill(area.back_margin, kMarginByte);
}

void Workspace::fill(const Job& job) {
  used_ = job.launch.allocations.size();
  if (areas_.size() < used_) areas_.resize(used_);
  for (size_t i = 0; i < used_; ++i) {
    const Blob& before = job.launch.allocations[i].before;
    place(areas_[i], before.size());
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

}  // namespace clshadow
