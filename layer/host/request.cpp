#include "layer/host/request.h"

namespace clshadow::host {
namespace {

// A pitch of 0 leaves no gaps.
std::optional<Area> laid_out(uint64_t base, const Box& box, uint64_t limit) {
  Area area{base, box.region, box.row_pitch == 0 ? box.region[0] : box.row_pitch, box.slice_pitch};
  if (area.slice_pitch == 0) area.slice_pitch = area.row_pitch * box.region[1];
  const Triple steps{1, area.row_pitch, area.slice_pitch};
  for (size_t d = 0; d < 3; ++d) {
    uint64_t distance = 0;
    if (__builtin_mul_overflow(box.origin[d], steps[d], &distance) ||
        __builtin_add_overflow(area.start, distance, &area.start))
      return std::nullopt;
  }
  return area.ends_by(limit) ? std::optional(area) : std::nullopt;
}

}  // namespace

Box Box::of(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  const auto triple = [](const size_t* values) {
    return values ? Triple{values[0], values[1], values[2]} : Triple{};
  };
  return {triple(origin), triple(region), row_pitch, slice_pitch};
}

std::optional<Area> area_of(const Part& part, const MemoryObject& object, uint64_t other_size) {
  Box box = part.box;
  if (part.unit == Part::Unit::whole) return Area::of(0, object.size);
  if (object.image.has_value() != (part.unit == Part::Unit::pixels)) return std::nullopt;
  if (part.unit == Part::Unit::as_other_part) box.region = {other_size, 1, 1};
  if (const auto& image = object.image) {
    for (size_t d = 0; d < 3; ++d)
      if (box.region[d] > image->extent[d] || box.origin[d] > image->extent[d] - box.region[d])
        return std::nullopt;
    box.origin[0] *= image->pixel_bytes;
    box.region[0] *= image->pixel_bytes;
    box.row_pitch = image->extent[0] * image->pixel_bytes;
    box.slice_pitch = box.row_pitch * image->extent[1];
  }
  return laid_out(0, box, object.size);
}

std::optional<Area> host_area_of(const void* host, const Box& box, const Area& device,
                                 const MemoryObject& object) {
  const Box on_host{box.origin, device.extent, box.row_pitch, box.slice_pitch};
  // The layers of a 1D array are slices, though its region counts them as rows. Where the two
  // pitches differ, so do drivers.
  if (object.image && object.image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && box.slice_pitch != 0 &&
      box.slice_pitch != std::max(box.row_pitch, device.extent[0]))
    return std::nullopt;
  return host ? laid_out(reinterpret_cast<uintptr_t>(host), on_host, UINT64_MAX) : std::nullopt;
}

}  // namespace clshadow::host
