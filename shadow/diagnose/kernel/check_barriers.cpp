// Runs the kernel with barriers that only log, and compares the barriers that each work-item
// reaches. Without waiting, work-items read what others have yet to write; so a group counts only
// if its paths stay the same in another order and with other garbage.

#include <algorithm>
#include <map>

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/kernel/sweep.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr uint32_t kBarrierRecords = 1 << 20;

struct Path {
  std::vector<uint32_t> barriers;
  std::optional<uint32_t> last_return;
  bool operator==(const Path&) const = default;
};

// By work-item.
using GroupPaths = std::map<uint32_t, Path>;

class BarrierCheck {
 public:
  BarrierCheck(Inquiry& inquiry, const AuditPrograms& audit) : inquiry_(inquiry), audit_(audit) {}

  std::optional<double> run(const Box& box) {
    double load = 0;
    auto forward = paths(box, {}, load);
    if (!forward) return std::nullopt;
    if (load >= 1) return load;
    std::erase_if(*forward, [](const auto& group) { return !odd_one(group.second); });
    for (const ControlHeader& other :
         {ControlHeader{.order_seed = 1, .fill_pattern = 1}, ControlHeader{.order_seed = 2}}) {
      if (forward->empty()) break;
      auto again = paths(box, other, load);
      if (!again) return std::nullopt;
      std::erase_if(*forward,
                    [&](const auto& group) { return (*again)[group.first] != group.second; });
    }
    diverging_.merge(*forward);
    return load;
  }

  void report() {
    if (diverging_.empty()) return;
    const auto& [group, items] = *diverging_.begin();
    auto reaching = items.begin();
    auto missing = items.find(odd_one(items).value());
    const auto index = static_cast<size_t>(
        std::ranges::mismatch(reaching->second.barriers, missing->second.barriers).in1 -
        reaching->second.barriers.begin());
    if (index == reaching->second.barriers.size()) std::swap(reaching, missing);
    const uint32_t site = reaching->second.barriers[index];
    const auto count = std::ranges::count_if(items, [&](const auto& item) {
      return index < item.second.barriers.size() && item.second.barriers[index] == site;
    });

    const Site& barrier = audit_.sites[site];
    std::vector<Place> places{barrier.place};
    std::string instead = "never does";
    const Path& other = missing->second;
    if (index < other.barriers.size()) {
      places.push_back(audit_.sites[other.barriers[index]].place);
      instead = cat("goes to the one at ", places.back().text());
    } else if (other.last_return) {
      places.push_back(audit_.sites[*other.last_return].place);
      instead = cat("has returned at ", places.back().text());
    }
    places.insert(places.end(), barrier.related.begin(), barrier.related.end());
    std::vector<Triple> groups;
    for (const auto& entry : diverging_) groups.push_back(group_at(entry.first, inquiry_.groups()));
    inquiry_.add_fault(
        Cause::barrier_divergence,
        cat("only ", count, " of ", items.size(), " work-items reach the barrier at ",
            barrier.place.text(), ": ", inquiry_.describe({group, missing->first}), ' ', instead),
        "Let every work-item of the group reach each barrier: put the condition round the work, "
        "and leave the barrier outside it.",
        places, std::move(groups));
  }

 private:
  static std::optional<uint32_t> odd_one(const GroupPaths& items) {
    for (const auto& [item, path] : items)
      if (path.barriers != items.begin()->second.barriers) return item;
    return std::nullopt;
  }

  std::optional<std::map<uint32_t, GroupPaths>> paths(const Box& box, ControlHeader header,
                                                      double& load) const {
    Launch launch = inquiry_.subject.in_groups(audit_.without_barriers);
    restrict_to(box, header, launch.range);
    const ControlBlock control(launch, header, kBarrierRecords);
    if (!inquiry_.runner.on_serial_shadow(inquiry_.subject, launch, control).outcome.completed() ||
        control.lost_records(launch.range))
      return std::nullopt;
    load = control.load();
    std::map<uint32_t, GroupPaths> groups;
    for (const TraceRecord& record : control.trace()) {
      if (record.site >= audit_.sites.size()) return std::nullopt;
      Path& path = groups[record.group][record.item];
      const Site::Kind kind = audit_.sites[record.site].kind;
      if (kind == Site::Kind::barrier) {
        path.barriers.push_back(record.site);
        path.last_return.reset();
      } else if (kind == Site::Kind::early_return && record.site != 0 && !path.last_return) {
        path.last_return = record.site;
      }
    }
    return groups;
  }

  Inquiry& inquiry_;
  const AuditPrograms& audit_;
  std::map<uint32_t, GroupPaths> diverging_;
};

}  // namespace

void check_barriers(Inquiry& inquiry) {
  KernelModel& model = *inquiry.subject.model;
  const AuditPrograms* audit =
      model.facts().has_barriers && inquiry.evidence.faults.empty() ? model.audit() : nullptr;
  // Barriers outside any branch or loop, with no early return, are reached by all.
  const auto can_split = [&](const Site& site) {
    return (site.kind == Site::Kind::barrier &&
            (!site.related.empty() || model.expanded()->functions.size() > 1)) ||
           (site.kind == Site::Kind::early_return && &site != audit->sites.data());
  };
  if (!audit || std::ranges::none_of(audit->sites, can_split)) return;
  BarrierCheck check(inquiry, *audit);
  sweep(inquiry.groups(), {}, inquiry.runner.settings.audit_time / 4,
        [&](const Box& box) { return check.run(box); });
  check.report();
}

}  // namespace clshadow
