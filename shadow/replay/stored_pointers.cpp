#include "shadow/replay/stored_pointers.h"

#include <algorithm>
#include <map>
#include <utility>

#include "shadow/model/addresses.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr size_t kLongestName = 48;

// Where a stored pointer points.
struct Pointee {
  uint32_t argument = 0;
  std::string name;
  // Null if it is not known.
  const ElementType* type = nullptr;
};
// By their offsets in one allocation.
using Pointees = std::map<uint64_t, Pointee>;

// Follows the pointers from a launch's arguments on, and gives each allocation its views.
class PointerWalk {
 public:
  PointerWalk(std::vector<View>& views, const Launch& launch, const KernelFacts& facts)
      : views_(views),
        launch_(launch),
        facts_(facts),
        map_(launch),
        is_met_(launch.allocations.size()) {}

  void run() {
    for (const View& view : views_) is_met_[view.allocation] = true;
    for (uint32_t i = 0; i < launch_.arguments.size(); ++i) {
      const bool is_known = i < facts_.parameters.size();
      View value{.arg = i, .name = is_known ? facts_.parameters[i].name : cat("arg", i)};
      if (is_known) value.type = facts_.parameters[i].element;
      follow(value, launch_.arguments[i].value, false);
    }
    for (const View& view : std::vector(views_)) add_lead(view);
    follow_views();
    // A pointer can be stored in a form that no scan finds.
    for (uint32_t i = 0; facts_.may_follow_pointers && i < is_met_.size(); ++i)
      if (!is_met_[i] && launch_.allocations[i].is_declared)
        pending_[i][0] = {.name = cat("(allocation ", i, ')')};
    follow_views();
  }

 private:
  void follow_views() {
    do {
      for (; facts_.may_follow_pointers && scanned_ < views_.size(); ++scanned_) {
        const View& view = views_[scanned_];
        const std::string_view all = launch_.allocations[view.allocation].before.view();
        if (!view.image) follow(view, all.substr(view.offset, view.size), true);
      }
      for (const auto& [allocation, pointees] : std::exchange(pending_, {}))
        add_views(allocation, pointees);
    } while (facts_.may_follow_pointers && scanned_ < views_.size());
  }

  void follow(const View& from, std::string_view bytes, bool is_array) {
    const uint64_t skew = -from.offset % sizeof(uint64_t);
    map_.scan(bytes.substr(std::min<size_t>(skew, bytes.size())), [&](uint64_t at,
                                                                      const AddressMap::Hit& hit) {
      if (is_met_[hit.place] || pending_[hit.place].contains(hit.offset)) return;
      at += skew;
      const auto slot =
          std::ranges::find(from.type.pointers, at % from.type.size, &PointerSlot::offset);
      const bool is_typed = slot != from.type.pointers.end() && slot->target < facts_.types.size();
      std::string name = cat(from.name, is_array ? cat('[', at / from.type.size, ']') : "",
                             is_typed ? slot->path : "");
      if (!is_typed) name = cat("(pointer at byte ", at, " of ", from.name, ')');
      if (name.size() > kLongestName) name = cat("(allocation ", hit.place, ')');
      // A pointer to bytes may be to anything.
      const ElementType* type = is_typed ? &facts_.types[slot->target] : nullptr;
      if ((!type || type->size == 1) && facts_.stored_type)
        type = &facts_.types[*facts_.stored_type];
      pending_[hit.place][hit.offset] = {from.arg, name, type && type->size > 1 ? type : nullptr};
    });
  }

  void add_view(uint32_t allocation, uint64_t start, uint64_t end, const Pointee& pointee) {
    if (start == end) return;
    View view{pointee.argument, pointee.name, allocation, start, end - start};
    view.is_argument = false;
    if (pointee.type)
      view.type = with_pointers_as_values(*pointee.type);
    else
      make_untyped(view);
    views_.push_back(std::move(view));
  }

  void add_before(uint32_t allocation, uint64_t end, Pointee next) {
    next.name = cat("(before ", next.name, ')');
    if (next.type && end % next.type->size != 0) next.type = nullptr;
    add_view(allocation, 0, end, next);
  }

  // An argument may point into the middle of an allocation.
  void add_lead(const View& view) {
    const auto is_earlier = [&](const View& other) {
      return other.allocation == view.allocation && other.offset < view.offset;
    };
    const bool is_known = view.is_typed && view.arg < facts_.parameters.size();
    if (std::ranges::none_of(views_, is_earlier))
      add_before(view.allocation, view.offset,
                 {view.arg, view.name, is_known ? &facts_.parameters[view.arg].element : nullptr});
  }

  // One view for each run of pointers to elements of one array.
  void add_views(uint32_t allocation, const Pointees& pointees) {
    is_met_[allocation] = true;
    auto first = pointees.begin();
    add_before(allocation, first->first, first->second);
    for (auto next = std::next(first); next != pointees.end(); ++next) {
      const ElementType* type = first->second.type;
      if (!next->second.type ||
          (next->second.type == type && (next->first - first->first) % type->size == 0))
        continue;
      add_view(allocation, first->first, next->first, first->second);
      first = next;
    }
    add_view(allocation, first->first, launch_.allocations[allocation].before.size(),
             first->second);
  }

  std::vector<View>& views_;
  const Launch& launch_;
  const KernelFacts& facts_;
  const AddressMap map_;
  std::vector<bool> is_met_;
  std::map<uint32_t, Pointees> pending_;
  size_t scanned_ = 0;
};

}  // namespace

void add_reached_views(std::vector<View>& views, const Launch& launch, const KernelFacts& facts) {
  if (launch.has_addresses() || std::ranges::any_of(views, &View::offset))
    PointerWalk(views, launch, facts).run();
}

void keep_reachable(Capture& capture, const KernelFacts& facts) {
  Launch& launch = capture.launch;
  if (!launch.has_addresses()) return;
  std::vector<View> views = views_of(launch, {}, {});
  add_reached_views(views, launch, facts);
  bool needs_addresses =
      facts.may_follow_pointers || facts.makes_numbers_of_pointers ||
      std::ranges::any_of(views, [](const View& view) { return view.size == 0; });
  scan_values(launch, AddressMap(launch),
              [&](const auto&... /*pointer*/) { needs_addresses = true; });
  std::vector<bool> is_reached(launch.allocations.size());
  for (const View& view : views) is_reached[view.allocation] = true;

  std::vector<Blob>& after = capture.outcome.after;
  std::vector<uint32_t> places(launch.allocations.size());
  uint32_t kept = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    if (!is_reached[i] && launch.allocations[i].variable.empty()) continue;
    std::swap(launch.allocations[kept], launch.allocations[i]);
    if (i < after.size()) std::swap(after[kept], after[i]);
    if (!needs_addresses) launch.allocations[kept].address = 0;
    places[i] = kept++;
  }
  launch.allocations.resize(kept);
  if (!after.empty()) after.resize(kept);
  for (Argument& argument : launch.arguments)
    if (argument.kind == Argument::Kind::memory) argument.allocation = places[argument.allocation];
}

}  // namespace clshadow
