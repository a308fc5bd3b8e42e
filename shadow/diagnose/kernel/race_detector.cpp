#include "shadow/diagnose/kernel/race_detector.h"

#include <algorithm>

namespace clshadow {
namespace {

constexpr uint64_t kLocalFence = 1;
constexpr uint64_t kGlobalFence = 2;
constexpr uint32_t kMostUnits = 64;

}  // namespace

RaceDetector::Progress& RaceDetector::progress_of(const TraceRecord& record) {
  return progress_[uint64_t{record.group} << 32 | record.item];
}

void RaceDetector::pass_barrier(const TraceRecord& record) {
  Progress& progress = progress_of(record);
  ++progress.any;
  if (record.address & kLocalFence) ++progress.local;
  if (record.address & kGlobalFence) ++progress.global;
  progress.last_site = record.site;
}

void RaceDetector::note_read(Cell& cell, const Touch& now, bool is_local) {
  auto& [first, previous, last] = cell.reads;
  if (first.site == 0 || is_local) first = now;
  if (last.who != now.who) previous = last;
  last = now;
}

void RaceDetector::access(const TraceRecord& record, bool is_local, std::vector<Race>& races) {
  const Site::Kind kind = sites_[record.site].kind;
  // A store that changes nothing cannot change what anybody reads.
  const bool writes = kind != Site::Kind::read && record.before != record.after;
  if (kind == Site::Kind::write && !writes) return;
  const Progress& progress = progress_of(record);
  const Touch now{{record.group, record.item},
                  record.site,
                  is_local ? progress.local : progress.global,
                  progress.any};

  for (uint32_t offset = 0; offset < std::min(record.size, kMostUnits * unit_); offset += unit_) {
    Cell& cell = cells_[(record.address + offset) / unit_];
    const auto check = [&](const Touch& earlier, bool earlier_writes) {
      const bool same_group = earlier.who.group == now.who.group;
      if (earlier.site == 0 || earlier.who == now.who ||
          (same_group ? earlier.epoch != now.epoch : is_local))
        return;
      if (kind == Site::Kind::atomic && sites_[earlier.site].kind == Site::Kind::atomic) return;
      const bool barrier_between = same_group && earlier.barriers != now.barriers;
      races.push_back({earlier.who, earlier.site, now.who, now.site, record.address + offset,
                       earlier_writes && writes,
                       barrier_between ? std::optional(progress.last_site) : std::nullopt,
                       !writes && cell.tested_at == now.site});
    };
    check(cell.write, true);
    if (!writes) {
      note_read(cell, now, is_local);
      continue;
    }
    for (const Touch& read : cell.reads) check(read, false);
    cell.write = now;
    cell.tested_at = cell.reads.back().who == now.who ? cell.reads.back().site : 0;
  }
}

}  // namespace clshadow
