#include "shadow/report/pictures.h"

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/report/markup.h"

namespace clshadow {
namespace {

constexpr uint64_t kSide = 32;

// Cells in rows, each with how many wrong things it holds.
std::string figure(const std::vector<uint64_t>& cells, uint64_t columns, std::string_view kind,
                   const std::string& caption) {
  const uint64_t rows = (cells.size() + columns - 1) / columns;
  const uint64_t step = std::clamp<uint64_t>(std::min(320 / columns, 192 / rows), 4, 24);
  const auto most = static_cast<double>(std::ranges::max(cells));
  std::string shapes;
  for (size_t i = 0; i < cells.size(); ++i) {
    const int percent =
        cells[i] == 0 ? 0 : 45 + static_cast<int>(55 * static_cast<double>(cells[i]) / most);
    shapes += cat("<rect x=\"", i % columns * step, "\" y=\"", i / columns * step, "\" width=\"",
                  step - 1, "\" height=\"", step - 1,
                  cells[i] == 0 ? "" : cat(R"(" class="wrong" opacity=")", percent, '%'), "\"/>");
  }
  const std::string svg =
      element("svg", shapes,
              cat(R"(role="img" aria-label=")", escaped(caption), "\" width=\"", columns * step,
                  "\" viewBox=\"0 0 ", columns * step, ' ', rows * step, '"'));
  return element("figure", svg + element("figcaption", escaped(caption)),
                 cat("class=\"", kind, '"'));
}

// The cell that a place falls in, when `size` places share at most `most` cells.
uint64_t cell_of(uint64_t place, uint64_t size, uint64_t most) {
  return place / ((size - 1) / most + 1);
}

uint64_t cells_for(uint64_t size, uint64_t most) { return cell_of(size - 1, size, most) + 1; }

}  // namespace

std::string work_group_map(const WorkGroups& groups, const Range& range) {
  const Triple count = range.groups();
  if (groups.ids.empty() || volume(count) == 0) return {};
  // One row is folded, and the slices of a third dimension lie one below another.
  const uint64_t height = count[1] * count[2];
  const uint64_t most_columns = height == 1 ? kSide * kSide : 2 * kSide;
  const uint64_t columns = cells_for(count[0], most_columns);
  std::vector<uint64_t> cells(columns * cells_for(height, 2 * kSide));
  for (const Triple& id : groups.ids)
    if (id[0] < count[0] && id[1] < count[1] && id[2] < count[2])
      ++cells.at(cell_of(id[2] * count[1] + id[1], height, 2 * kSide) * columns +
                 cell_of(id[0], count[0], most_columns));
  const bool all_examined = groups.examined >= groups.total;
  return figure(cells, height == 1 ? std::min(columns, kSide) : columns, "groups",
                cat(groups.ids.size(), " of ", counted(groups.total, "group"), " marked",
                    all_examined ? "" : "; not all were examined",
                    cells.size() == volume(count) ? "" : "; a cell holds several"));
}

std::string difference_map(const BufferDifference& buffer) {
  if (buffer.map.empty() || buffer.map_width == 0 || buffer.map_width > buffer.map.size())
    return {};
  return figure(buffer.map, buffer.map_width, "buffer",
                cat(buffer.differing, " of ", counted(buffer.elements, "element"), " differ"));
}

}  // namespace clshadow
