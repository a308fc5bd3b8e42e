#include "shadow/engine/run/races.h"

#include <algorithm>
#include <thread>

#include "shadow/engine/run/operations.h"

namespace clshadow::engine {
namespace {

// On a write's stamp: a thread is at this cell.
constexpr Stamp kLocked = 1;
// The write or atomic changed the memory.
constexpr Stamp kChanged = 2;
// An earlier write of the same group did.
constexpr Stamp kChangedEarlier = 4;
// On a read or atomic: another work-item of the group made one too, and no fence has followed.
constexpr Stamp kAccompanied = 4;
// On a write: others stored the same value. On a read or atomic: other groups made one too.
constexpr Stamp kShared = 8;

class CellLock {
 public:
  CellLock(Stamp& cell, bool is_needed) : cell_(cell) {
    if (!is_needed) {
      write = cell_.load(std::memory_order_relaxed);
      return;
    }
    while (((write = cell_.exchange(kLocked, std::memory_order_acquire)) & kLocked) != 0)
      std::this_thread::yield();
  }
  CellLock(const CellLock&) = delete;
  CellLock& operator=(const CellLock&) = delete;
  ~CellLock() { cell_.store(write, std::memory_order_release); }

  // The cell's last write, which goes back when the lock ends.
  Stamp write = 0;

 private:
  std::atomic_ref<Stamp> cell_;
};

class RaceCheck {
 public:
  RaceCheck(Group& group, uint64_t site, const Span& span, uint32_t actor)
      : group_(group),
        cells_(group.cells[span.object]),
        site_(site),
        span_(span),
        actor_(actor),
        now_(group.stamp_now | Stamp{actor} << StampFormat::kMomentShift |
             Stamp{group.site(site).stamp} << StampFormat::kFlagBits),
        fenced_(group.fenced[cells_.is_local ? 1 : 0]),
        cell_(span.position >> cells_.granule_shift),
        locks_(group.launch.is_parallel && !cells_.is_local) {}

  void read() {
    for (const uint64_t end = end_cell(); cell_ < end; ++cell_) {
      const CellLock lock(cells_.writes[cell_], locks_);
      if (!is_fenced(lock.write) && (lock.write & kShared) == 0 && has_changed_for_us(lock.write))
        compare_with(lock.write);
      if (cells_.atomics && (cells_.atomics[cell_] & kChanged) != 0)
        compare_with_several(cells_.atomics[cell_]);
      remember(cells_.reads[cell_], now_);
    }
  }

  template <size_t Granule>
  void write(const char* value) {
    const ObjectState& object = group_.objects[span_.object];
    using Bytes = std::array<char, Granule>;
    for (const uint64_t end = end_cell(); cell_ < end; ++cell_, value += Granule) {
      CellLock lock(cells_.writes[cell_], locks_);
      char* data = object.data + cell_ * Granule;
      bool changes = std::memcmp(data, value, Granule) != 0;
      std::memcpy(data, value, Granule);
      if (object.unset) {
        constexpr Bytes kSet{};
        changes |= std::memcmp(object.unset + cell_ * Granule, kSet.data(), Granule) != 0;
        std::memset(object.unset + cell_ * Granule, 0, Granule);
      }
      lock.write = changes ? change(lock.write) : repeat(lock.write);
    }
  }

  uint64_t update(uint64_t operand, uint64_t expected) {
    const Site& site = group_.site(site_);
    const ObjectState& object = group_.objects[span_.object];
    uint64_t old = 0;
    // The first cell's lock guards the value.
    const CellLock lock(cells_.writes[cell_], locks_);
    std::memcpy(&old, object.data + span_.position, span_.bytes);
    const bool stores = site.operation != Operation::compare_exchange || old == expected;
    const uint64_t value = stores ? combine(site.operation, site.scalar, old, operand) : old;
    const bool changes = value != old;
    if (changes) std::memcpy(object.data + span_.position, &value, span_.bytes);
    if (!is_fenced(lock.write) && (changes || has_changed_for_us(lock.write)))
      compare_with(lock.write);
    for (const uint64_t end = end_cell(); cell_ < end; ++cell_) {
      if (changes && cells_.reads) compare_with_several(cells_.reads[cell_]);
      remember(cells_.atomics[cell_], now_ | (changes ? kChanged : 0));
    }
    group_.changed_memory |= changes;
    return old;
  }

 private:
  [[nodiscard]] uint64_t end_cell() const {
    return (span_.position + span_.bytes) >> cells_.granule_shift;
  }
  [[nodiscard]] bool is_past_fence(Stamp earlier) const {
    return earlier - group_.first_stamp < fenced_;
  }
  // Kernels that work in place count on this, and no device can do otherwise.
  [[nodiscard]] bool is_past_fence_or_used(Stamp earlier) const {
    return is_past_fence(earlier) ||
           (!cells_.is_local && earlier - group_.first_stamp < group_.fenced[1] &&
            site_of(earlier).feeds_local_memory);
  }
  [[nodiscard]] bool is_fenced(Stamp earlier) const {
    return earlier == 0 || (is_past_fence(earlier) && group_.pending_copies.empty());
  }
  [[nodiscard]] bool is_ours(Stamp earlier) const {
    return group_.launch.format.moment_of(earlier).group == group_.number;
  }
  [[nodiscard]] bool has_changed_for_us(Stamp write) const {
    return (write & kChanged) != 0 || ((write & kChangedEarlier) != 0 && !is_ours(write));
  }

  // Whether the program's order, a barrier or a wait lies between.
  [[nodiscard]] bool is_ordered_in_group(Stamp earlier) const {
    const Moment then = group_.launch.format.moment_of(earlier);
    const uint32_t whole_group = group_.launch.format.whole_group();
    if (then.group != group_.number) return false;
    if (then.item == whole_group)
      return (then.tick == group_.tick && actor_ == whole_group) ||
             std::ranges::count(group_.pending_copies, then.tick, &Group::Copy::tick) == 0;
    if (then.item == actor_ || is_past_fence_or_used(earlier) || group_.items.size() == 1)
      return true;
    const uint64_t sub_group = then.item / group_.sub_group_width;
    return group_.launch.kernel.uses_sub_groups && sub_group == actor_ / group_.sub_group_width &&
           then.tick < group_.sub_group_fence_ticks[sub_group];
  }

  [[nodiscard]] const Site& site_of(Stamp stamp) const {
    return group_.site(group_.launch.kernel.stamped_sites[StampFormat::site_of(stamp)]);
  }

  static bool may_be_meant(const Site& read, const Site& other) {
    return (read.guesses_for_atomic && other.action == Step::Action::atomic) ||
           (read.only_tests && other.stores_constant);
  }

  [[nodiscard]] bool is_doubtful(Stamp earlier) const {
    return may_be_meant(site_of(earlier), site_of(now_)) ||
           may_be_meant(site_of(now_), site_of(earlier));
  }

  // False if the two are ordered.
  bool compare_with(Stamp earlier) {
    if (is_ordered_in_group(earlier)) return false;
    LaunchState& launch = group_.launch;
    // No other order could then show that the race does harm.
    if (launch.kernel.order_matters && is_doubtful(earlier)) return true;
    if (launch.hand_overs && launch.hand_overs->precedes(launch.format.moment_of(earlier),
                                                         group_.item->event, is_ours(earlier)))
      return false;
    report(earlier, true);
    return true;
  }

  void compare_with_several(Stamp earlier) {
    if (earlier == 0 || (is_fenced(earlier) && (earlier & kShared) == 0)) return;
    const bool is_accompanied = (earlier & kAccompanied) != 0 && !is_past_fence_or_used(earlier);
    if (!compare_with(earlier) && (is_accompanied || (earlier & kShared) != 0))
      report(earlier, false);
  }

  void report(Stamp earlier, bool knows_other) {
    Sighting* race =
        group_.note(is_doubtful(earlier) ? Sighting::Kind::possible_race : Sighting::Kind::race,
                    site_, span_.object);
    if (!race) return;
    const LaunchState& launch = group_.launch;
    const Moment then = launch.format.moment_of(earlier);
    race->step.who = launch.work_item({group_.number, 0, actor_});
    race->offset =
        static_cast<int64_t>((cell_ << cells_.granule_shift) - group_.objects[span_.object].start);
    race->related.clear();
    if (!knows_other) return;
    race->other = launch.step_at(launch.kernel.stamped_sites[StampFormat::site_of(earlier)], then);
    if (then.group == group_.number && then.tick < group_.last_barrier_tick &&
        then.item != launch.format.whole_group())
      race->related = group_.site(group_.last_barrier_site).places;
  }

  void remember(Stamp& kept, Stamp access) const {
    if (kept == 0 || (kept & kChanged) < (access & kChanged) ||
        (site_of(kept).guesses_for_atomic && !site_of(access).guesses_for_atomic)) {
      kept = access;
    } else if (!is_ours(kept)) {
      // On one thread the other group has ended, and its own stamp says so.
      if (locks_ && (kept & kChanged) == (access & kChanged)) kept |= kShared;
    } else if ((kept & kChanged) == (access & kChanged)) {
      if (is_ordered_in_group(kept))
        kept = access | (kept & (is_past_fence_or_used(kept) ? kShared : kShared | kAccompanied));
      else if (only_a_barrier_can_order(kept))
        kept |= kAccompanied;
    }
  }

  // The kept access may be followed by its own work-item's write, which this one races with.
  [[nodiscard]] bool only_a_barrier_can_order(Stamp kept) const {
    const LaunchState& launch = group_.launch;
    const uint32_t whole_group = launch.format.whole_group();
    const Site& site = group_.site(site_);
    return (kept & kAccompanied) == 0 && !launch.hand_overs && !launch.kernel.uses_sub_groups &&
           !site.guesses_for_atomic && !site.only_tests && actor_ != whole_group &&
           launch.format.moment_of(kept).item != whole_group;
  }

  Stamp change(Stamp last) {
    if (!is_fenced(last)) compare_with(last);
    if (cells_.reads && cells_.reads[cell_] != 0)
      compare_with_several(std::exchange(cells_.reads[cell_], 0));
    if (cells_.atomics && cells_.atomics[cell_] != 0)
      compare_with_several(std::exchange(cells_.atomics[cell_], 0));
    group_.changed_memory = true;
    return now_ | kChanged;
  }

  // A store that changes nothing races only with those that do.
  Stamp repeat(Stamp last) {
    if (cells_.atomics && (cells_.atomics[cell_] & kChanged) != 0)
      compare_with_several(cells_.atomics[cell_]);
    if (last == 0) return now_;
    if (!is_ordered_in_group(last)) return last | kShared;
    if (!is_fenced(last)) return last;
    const bool has_changed = (last & (kChanged | kChangedEarlier)) != 0;
    return now_ | (has_changed && !group_.launch.hand_overs ? kChangedEarlier : 0);
  }

  Group& group_;
  const Cells& cells_;
  uint64_t site_;
  const Span& span_;
  uint32_t actor_;
  Stamp now_;
  Stamp fenced_;
  uint64_t cell_;
  bool locks_;
};

}  // namespace

void check_read(Group& group, uint64_t site, const Span& span, uint32_t actor) {
  if (group.cells[span.object].reads && group.site(site).stamp != 0)
    RaceCheck(group, site, span, actor).read();
}

void check_and_write(Group& group, uint64_t site, const Span& span, uint32_t actor,
                     const char* value) {
  RaceCheck check(group, site, span, actor);
  switch (group.cells[span.object].granule_shift) {
    case 0: return check.write<1>(value);
    case 1: return check.write<2>(value);
    case 2: return check.write<4>(value);
    case 3: return check.write<8>(value);
    default: return check.write<16>(value);
  }
}

uint64_t check_and_update(Group& group, uint64_t site, const Span& span, uint64_t operand,
                          uint64_t expected) {
  return RaceCheck(group, site, span, static_cast<uint32_t>(group.item->local_linear_id))
      .update(operand, expected);
}

}  // namespace clshadow::engine
