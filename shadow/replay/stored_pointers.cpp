#include "shadow/replay/stored_pointers.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "shadow/model/addresses.h"
#include "shadow/model/text.h"
#include "shadow/replay/pointer_readings.h"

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

bool has_padding(const ElementType& type) {
  uint64_t bytes = 0;
  for (const Slot& slot : type.slots) bytes += scalar_size(slot.scalar);
  return bytes < type.size;
}

// Follows the pointers from a launch's arguments on, and gives each allocation its views.
class PointerWalk {
 public:
  PointerWalk(std::vector<View>& views, const Launch& launch, const KernelFacts& facts)
      : views_(views),
        launch_(launch),
        facts_(facts),
        map_(launch),
        is_met_(launch.allocations.size()),
        end_of_pointers_(launch.allocations.size()) {}

  void run() {
    for (size_t i = 0; i < views_.size(); ++i) {
      is_met_[views_[i].allocation] = true;
      note_padding(i);
    }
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
      if (!is_met_[i] && (launch_.allocations[i].is_declared || ended_.contains(i)))
        pending_[i][0] = {.name = cat("(allocation ", i, ')')};
    follow_views();
    for (const auto& [index, pointees] : strangers_) cover_padding(index, pointees);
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
      at += skew;
      if (is_array) {
        uint64_t& end = end_of_pointers_[from.allocation];
        end = std::max(end, from.offset + at + sizeof(uint64_t));
      }
      // It may be meant as the end of the allocation before.
      if (const auto end = map_.find_end(launch_.allocations[hit.place].address + hit.offset))
        ended_.insert(end->place);
      if (is_met_[hit.place])
        note_stranger(from, at, is_array, hit);
      else if (!pending_[hit.place].contains(hit.offset))
        pending_[hit.place][hit.offset] = pointee_of(from, at, is_array, hit.place);
    });
  }

  [[nodiscard]] const PointerSlot* slot_at(const View& from, uint64_t at) const {
    const auto slot =
        std::ranges::find(from.type.pointers, at % from.type.size, &PointerSlot::offset);
    return slot != from.type.pointers.end() && slot->target < facts_.types.size() ? &*slot
                                                                                  : nullptr;
  }

  [[nodiscard]] const ElementType* type_behind(const PointerSlot* slot) const {
    // A pointer to bytes may be to anything.
    const ElementType* type = slot ? &facts_.types[slot->target] : nullptr;
    if ((!type || type->size == 1) && facts_.stored_type) type = &facts_.types[*facts_.stored_type];
    return type && type->size > 1 ? type : nullptr;
  }

  [[nodiscard]] Pointee pointee_of(const View& from, uint64_t at, bool is_array,
                                   uint32_t place) const {
    const PointerSlot* slot = slot_at(from, at);
    std::string name =
        slot ? cat(from.name, is_array ? cat('[', at / from.type.size, ']') : "", slot->path)
             : cat("(pointer at byte ", at, " of ", from.name, ')');
    if (name.size() > kLongestName) name = cat("(allocation ", place, ')');
    return {from.arg, std::move(name), type_behind(slot)};
  }

  void note_padding(size_t index) {
    if (const View& view = views_[index]; has_padding(view.type))
      padded_[{view.allocation, view.offset}] = index;
  }

  // What a view takes for padding may be values to a pointer of another type.
  void note_stranger(const View& from, uint64_t at, bool is_array, const AddressMap::Hit& hit) {
    const auto next = padded_.upper_bound({hit.place, hit.offset});
    if (next == padded_.begin()) return;
    const size_t index = std::prev(next)->second;
    const View& view = views_[index];
    if (view.allocation != hit.place || hit.offset >= view.offset + view.size) return;
    const ElementType* type = type_behind(slot_at(from, at));
    const bool is_on_element = (hit.offset - view.offset) % view.type.size == 0;
    if (type && type->name == view.type.name && type->size == view.type.size && is_on_element)
      return;
    if (!strangers_[index].contains(hit.offset))
      strangers_[index][hit.offset] = pointee_of(from, at, is_array, hit.place);
  }

  // Behind the last stored pointer it is most likely an array that follows its header.
  void cover_padding(size_t index, const Pointees& pointees) {
    const uint32_t allocation = views_[index].allocation;
    const auto& [start, first] = *pointees.begin();
    if (start < end_of_pointers_[allocation])
      views_[index].type.incomplete = true;
    else
      add_view(allocation, start, views_[index].offset + views_[index].size, first);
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
    note_padding(views_.size() - 1);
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
  std::set<uint32_t> ended_;
  // By allocation.
  std::vector<uint64_t> end_of_pointers_;
  // The views whose types have padding, by allocation and offset, and the pointers into each that
  // are not to its elements.
  std::map<std::pair<uint32_t, uint64_t>, size_t> padded_;
  std::map<size_t, Pointees> strangers_;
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
      (facts.compares_pointers && has_argument_at_border(launch)) ||
      std::ranges::any_of(views, [](const View& view) { return view.size == 0; });
  scan_values(launch, AddressMap(launch),
              [&](const auto&... /*pointer*/) { needs_addresses = true; });
  std::vector<bool> is_reached(launch.allocations.size());
  for (const View& view : views) is_reached[view.allocation] = true;
  for (size_t i = 0; i < is_reached.size(); ++i) {
    if (!launch.allocations[i].variable.empty()) is_reached[i] = true;
    if (!needs_addresses) launch.allocations[i].address = 0;
  }
  keep_allocations(capture, is_reached);
}

}  // namespace clshadow
