#include "shadow/check/host/conflict.h"

namespace clshadow::host {

std::optional<Conflict> conflict_between(Command& earlier, const Use& earlier_use, Command& later,
                                         const Use& later_use, HostServices& services) {
  const PointerUse first = earlier.possible(earlier_use);
  const PointerUse second = later.possible(later_use);
  const bool is_possible = (first.may_write && (second.may_read || second.may_write)) ||
                           (second.may_write && first.may_read);
  if (!is_possible || !earlier_use.area.overlaps(later_use.area)) return std::nullopt;

  const std::vector<Access> before = services.accesses(earlier, earlier_use, *later.call);
  if (before.empty()) return std::nullopt;
  for (const Access& b : services.accesses(later, later_use, *earlier.call)) {
    for (const Access& a : before) {
      if (a.action == b.action && a.action != Step::Action::write) continue;
      ByteSet common = a.bytes.within(b.bytes);
      if (common.empty()) continue;
      const auto side_of = [start = common.ranges[0].start](const Access& access) {
        return Access{
            access.action, {}, access.bytes.ranges[0].start == start ? access.place : std::nullopt};
      };
      return Conflict{std::move(common), side_of(a), side_of(b)};
    }
  }
  return std::nullopt;
}

}  // namespace clshadow::host
