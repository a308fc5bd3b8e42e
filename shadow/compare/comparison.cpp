#include "shadow/compare/comparison.h"

#include <algorithm>
#include <cstring>

#include "shadow/compare/close_floats.h"
#include "shadow/compare/reordering.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

constexpr size_t kBlockBytes = 2048;

void compare_elements(const View& view, std::string_view a, std::string_view b, size_t from,
                      size_t to, const Leniency& leniency, Values& found) {
  for (size_t element = from; element < to; element += view.type.size) {
    for (uint32_t index = 0; index < view.type.slots.size(); ++index) {
      const Slot& slot = view.type.slots[index];
      const size_t at = element + slot.offset;
      const size_t size = scalar_size(slot.scalar);
      if (at + size <= a.size() && std::memcmp(&a[at], &b[at], size) != 0 &&
          !leniency.accepts(number_at(&a[at], slot), number_at(&b[at], slot), slot, view.rule))
        found.push_back({at, index});
    }
  }
}

bool holds_any_of(const std::vector<uint32_t>& pages, size_t from, size_t to) {
  const auto next = std::ranges::lower_bound(pages, from / kPageBytes);
  return next != pages.end() && *next * kPageBytes < to;
}

std::optional<std::vector<uint32_t>> suspect_pages(const Blob& a, const Blob& b) {
  if (a.hashes().empty() || b.hashes().empty() || a.data() == b.data()) return std::nullopt;
  return differing_pages(a.hashes(), b.hashes());
}

}  // namespace

size_t Mismatch::count() const {
  size_t total = 0;
  for (const Values& values : by_view) total += values.size();
  return total;
}

Number number_at(const View& view, const Memory& memory, const Value& value) {
  return number_at(memory[view.allocation].data() + view.offset + value.offset, view.slot(value));
}

Values differing_values(const View& view, std::string_view a, std::string_view b,
                        const Leniency& general, const std::vector<uint32_t>* suspects) {
  if (a.data() == b.data()) return {};
  const Leniency leniency = general.within(view);
  const bool has_tolerance = view.rule && view.rule->sets_tolerance();
  const bool is_quick = !has_tolerance && leniency.ulps > 0;
  const bool all_floats = is_quick && is_dense_run_of(view.type, Scalar::f32);
  const bool all_doubles = is_quick && is_dense_run_of(view.type, Scalar::f64);
  const size_t block = std::max<size_t>(kBlockBytes / view.type.size, 1) * view.type.size;
  std::vector<Values> pieces = in_pieces(a.size(), block, [&](size_t start, size_t end) {
    Values found;
    if (suspects && !holds_any_of(*suspects, view.offset + start, view.offset + end)) return found;
    for (size_t from = start; from < end; from += block) {
      const size_t size = std::min(block, end - from);
      if (std::memcmp(&a[from], &b[from], size) == 0) continue;
      if (all_floats && all_close_floats(&a[from], &b[from], size / 4, leniency.ulps)) continue;
      if (all_doubles && all_close_doubles(&a[from], &b[from], size / 8, leniency.ulps)) continue;
      compare_elements(view, a, b, from, from + size, leniency, found);
    }
    return found;
  });
  for (size_t i = 1; i < pieces.size(); ++i)
    pieces[0].insert(pieces[0].end(), pieces[i].begin(), pieces[i].end());
  return std::move(pieces[0]);
}

Mismatch Comparison::compare(const Memory& a, const Memory& b) const {
  Mismatch mismatch;
  for (const View& view : views) {
    Values& values = mismatch.by_view.emplace_back();
    if (view.rule && view.rule->ignore) continue;
    const auto suspects = suspect_pages(a[view.allocation], b[view.allocation]);
    values = differing_values(view, view.bytes(a), view.bytes(b), leniency,
                              suspects ? &*suspects : nullptr);
    if (!values.empty() && view.rule && view.rule->unordered &&
        differing_values(view, sorted_elements(view, a), sorted_elements(view, b), leniency)
            .empty())
      values.clear();
  }
  return mismatch;
}

Mismatch Comparison::among(const Mismatch& values, const Memory& a, const Memory& b) const {
  Mismatch subset = values;
  auto next_view = views.begin();
  for (Values& of_view : subset.by_view)
    std::erase_if(of_view, [&, &view = *next_view++](const Value& value) {
      return leniency.within(view).accepts(number_at(view, a, value), number_at(view, b, value),
                                           view.slot(value), view.rule);
    });
  return subset;
}

bool Comparison::is_partial() const {
  return std::ranges::any_of(views, [](const View& view) {
    return view.type.incomplete || (view.rule && view.rule->ignore);
  });
}

}  // namespace clshadow
