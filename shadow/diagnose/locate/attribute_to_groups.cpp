// Names the groups that wrote the wrong values: from the engine where that saw every write, and
// otherwise by replaying ever smaller slices.

#include <algorithm>
#include <set>

#include "shadow/diagnose/locate/experiments.h"
#include "shadow/diagnose/locate/group_pattern.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/source/analyse/feeding_places.h"
#include "shadow/source/instrument/slices.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

class Bisection {
 public:
  Bisection(const Subject& subject, bool use_primary, const Runner& runner)
      : subject_(subject),
        runner_(runner),
        before_(memory_before(subject_.launch())),
        program_(with_prelude(*subject_.model->portable(), slice_prelude(subject_.launch().range))),
        use_primary_(use_primary) {}

  void run(WorkGroups& result) {
    const Box whole{{}, subject_.launch().range.groups()};
    if (use_primary_ && is_involved(whole) != true) use_primary_ = false;
    // Every group adds to a shared total, so only the primary can show which added wrongly.
    if (!use_primary_ && subject_.model->facts().has_atomics) return;
    deadline_ = from_now(std::min(Seconds(4), runner_.time_left() / 3));
    search(whole, result);
  }

 private:
  [[nodiscard]] std::optional<bool> is_involved(const Box& box) const {
    Launch launch = subject_.with(program_);
    launch.range = range_of(box, launch.range);
    const Outcome shadow = runner_.on_shadow(subject_, launch).outcome;
    const Outcome primary = use_primary_ ? runner_.on_primary(subject_, launch).outcome : Outcome{};
    if (!shadow.completed() || (use_primary_ && !primary.completed())) return std::nullopt;
    return !subject_.comparison
                .among(subject_.wrong, shadow.after, use_primary_ ? primary.after : before_)
                .empty();
  }

  void search(const Box& box, WorkGroups& result) const {
    if (Clock::now() > deadline_ && (!result.ids.empty() || !runner_.has_time())) return;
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

  const Subject& subject_;
  const Runner& runner_;
  Memory before_;
  SharedProgram program_;
  bool use_primary_;
  Clock::time_point deadline_;
};

}  // namespace

std::vector<const Step*> writers_in_order(const Subject& subject, const Writers& writers) {
  std::vector<const Step*> steps;
  for (size_t view = 0; view < subject.wrong.by_view.size(); ++view)
    for (const Value& value : subject.wrong.by_view[view])
      if (const auto writer = writers.find({view, value.offset}); writer != writers.end())
        steps.push_back(&writer->second);
  return steps;
}

Attribution attribute_to_groups(const Subject& subject, const Writers& writers,
                                bool primary_repeats, const Runner& runner) {
  const Range& range = subject.launch().range;
  const Syntax* syntax = subject.model->syntax();
  const std::vector<const Step*> steps = writers_in_order(subject, writers);
  Attribution found;
  if (!steps.empty() && !steps[0]->places.empty()) {
    const Place& store = steps[0]->places[0];
    found.facts.push_back(
        cat("The first wrong value with a known writer is stored at ", store.text(), '.'));
    std::vector<Place> places = syntax ? feeding_places(*syntax, store, 3) : std::vector<Place>();
    places.insert(places.begin(), store);
    found.places = std::move(places);
    found.work_item = global_id_of(steps[0]->who, range);
  }
  if (range.local_size == LocalSize::unknown || subject.wrong.empty()) return found;
  WorkGroups groups{.total = volume(range.groups())};
  std::vector<uint32_t> items;
  if (steps.size() == subject.wrong.count() && !subject.model->facts().has_atomics) {
    std::set<uint64_t> numbers;
    for (const Step* step : steps) {
      numbers.insert(step->who.group);
      if (step->who.item != kWholeGroup) items.push_back(step->who.item);
    }
    for (const uint64_t number : numbers) groups.ids.push_back(group_at(number, range.groups()));
    groups.examined = groups.total;
  } else if (syntax) {
    Bisection(subject, primary_repeats, runner).run(groups);
  }
  if (groups.ids.empty()) return found;
  groups.pattern = group_pattern(groups.ids, range.groups(), groups.examined);
  if (const std::string within = item_pattern(items, range.local); !within.empty())
    groups.pattern += cat(", and ", within);
  found.work_groups = std::move(groups);
  return found;
}

}  // namespace clshadow
