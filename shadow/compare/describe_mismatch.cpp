#include "shadow/compare/describe_mismatch.h"

#include <algorithm>

namespace clshadow {
namespace {

constexpr size_t kFirstValues = 8;
constexpr uint64_t kMapSide = 32;

// An image keeps its shape in the map; a buffer is folded into rows.
void draw_map(BufferDifference& buffer, const View& view, const std::vector<uint64_t>& elements) {
  const bool flat = !view.image || view.image->extent[0] == buffer.elements;
  const uint64_t width = flat ? buffer.elements : view.image->extent[0];
  const uint64_t height = buffer.elements / width;
  const uint64_t columns = std::min(width, flat ? kMapSide * kMapSide : kMapSide);
  const uint64_t rows = std::min(height, kMapSide);
  buffer.map.resize(columns * rows);
  buffer.map_width = std::min(columns, kMapSide);
  for (const uint64_t index : elements)
    ++buffer.map[index / width * rows / height * columns + index % width * columns / width];
}

}  // namespace

ValueDifference describe_value(const View& view, const Value& value, const Memory& primary,
                               const Memory& shadow) {
  const Scalar scalar = view.slot(value).scalar;
  return {value.offset / view.type.size, view.path(value),
          number_text(number_at(view, primary, value), scalar),
          number_text(number_at(view, shadow, value), scalar)};
}

std::vector<BufferDifference> describe_mismatch(const Comparison& comparison,
                                                const Mismatch& mismatch, const Memory& primary,
                                                const Memory& shadow) {
  std::vector<BufferDifference> buffers;
  for (size_t i = 0; i < mismatch.by_view.size(); ++i) {
    const View& view = comparison.views[i];
    if (mismatch.by_view[i].empty()) continue;
    BufferDifference& buffer = buffers.emplace_back(
        BufferDifference{view.arg, view.name, view.type.name, view.elements()});
    std::vector<uint64_t> elements;
    for (const Value& value : mismatch.by_view[i]) {
      const uint64_t index = value.offset / view.type.size;
      if (elements.empty() || elements.back() != index) elements.push_back(index);
      if (buffer.first.size() < kFirstValues)
        buffer.first.push_back(describe_value(view, value, primary, shadow));
    }
    buffer.differing = elements.size();
    draw_map(buffer, view, elements);
  }
  return buffers;
}

}  // namespace clshadow
