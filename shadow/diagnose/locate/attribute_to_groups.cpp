// Names the groups that wrote the wrong values: from the trace where that saw every write, and
// otherwise by replaying ever smaller slices.

#include <algorithm>
#include <set>

#include "shadow/diagnose/experiments.h"
#include "shadow/diagnose/locate/group_pattern.h"
#include "shadow/model/text.h"
#include "shadow/source/analyse/feeding_places.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

class Bisection {
 public:
  explicit Bisection(const Inquiry& inquiry)
      : inquiry_(inquiry),
        subject_(inquiry.subject),
        before_(memory_before(subject_.launch())),
        program_(
            with_prelude(*subject_.model->portable(), slice_prelude(subject_.launch().range))) {}

  void run(WorkGroups& result) {
    const Box whole{{}, inquiry_.groups()};
    use_primary_ = inquiry_.evidence.primary_repeats == Answer::yes;
    if (use_primary_ && is_involved(whole) != true) use_primary_ = false;
    // Every group adds to a shared total, so only the primary can show which added wrongly.
    if (!use_primary_ && subject_.model->facts().has_atomics) return;
    deadline_ = from_now(
        std::min(2 * inquiry_.runner.settings.audit_time, inquiry_.runner.time_left() / 3));
    search(whole, result);
  }

 private:
  [[nodiscard]] std::optional<bool> is_involved(const Box& box) const {
    Launch launch = subject_.with(program_);
    launch.range = range_of(box, launch.range);
    const Outcome shadow = inquiry_.runner.on_shadow(subject_, launch).outcome;
    const Outcome primary =
        use_primary_ ? inquiry_.runner.on_primary(subject_, launch).outcome : Outcome{};
    if (!shadow.completed() || (use_primary_ && !primary.completed())) return std::nullopt;
    return !subject_.comparison
                .among(subject_.wrong, shadow.after, use_primary_ ? primary.after : before_)
                .empty();
  }

  void search(const Box& box, WorkGroups& result) const {
    if (Clock::now() > deadline_ && (!result.ids.empty() || !inquiry_.runner.has_time())) return;
    const std::optional<bool> involved = is_involved(box);
    if (!involved) return;
    if (!*involved || volume(box.count) == 1) {
      result.examined += volume(box.count);
      if (*involved) result.ids.push_back(box.first);
      return;
    }
    const size_t d = box.count[2] > 1 ? 2 : box.count[1] > 1 ? 1 : 0;
    Box low = box;
    Box high = box;
    low.count[d] /= 2;
    high.first[d] += low.count[d];
    high.count[d] -= low.count[d];
    search(low, result);
    search(high, result);
  }

  const Inquiry& inquiry_;
  const Subject& subject_;
  Memory before_;
  SharedProgram program_;
  bool use_primary_ = false;
  Clock::time_point deadline_;
};

}  // namespace

void attribute_to_groups(Inquiry& inquiry) {
  const Subject& subject = inquiry.subject;
  const Range& range = subject.launch().range;
  if (const std::optional<Place>& store = inquiry.first_wrong_store) {
    inquiry.evidence.facts.push_back(
        cat("The first wrong value is stored at ", store->text(), '.'));
    const Syntax* syntax = subject.model->syntax();
    std::vector<Place> places = syntax ? feeding_places(*syntax, *store, 3) : std::vector<Place>();
    places.insert(places.begin(), *store);
    inquiry.evidence.store_lines = own_lines(places);
  }
  if (range.local_size == LocalSize::unknown || !subject.model->syntax()) return;
  const bool traced = inquiry.traced_everything && !subject.model->facts().has_atomics &&
                      inquiry.writers.size() == subject.wrong.count();
  WorkGroups result{.total = volume(range.groups())};
  std::vector<uint32_t> items;
  if (traced) {
    std::set<uint32_t> groups;
    for (const WorkItem& writer : inquiry.writers) {
      groups.insert(writer.group);
      items.push_back(writer.item);
    }
    for (const uint32_t group : groups) result.ids.push_back(group_at(group, range.groups()));
    result.examined = result.total;
  } else {
    Bisection(inquiry).run(result);
  }
  if (result.ids.empty()) return;
  result.pattern = group_pattern(result.ids, range.groups(), result.examined);
  if (const std::string within = item_pattern(items, range.local); !within.empty())
    result.pattern += cat(", and ", within);
  inquiry.evidence.work_groups = std::move(result);
}

}  // namespace clshadow
