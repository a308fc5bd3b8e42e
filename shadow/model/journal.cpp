#include "shadow/model/journal.h"

#include "shadow/model/text.h"

namespace clshadow {

std::string MemoryObject::name() const {
  if (address != 0) return cat("allocation ", number);
  if (storage == number) return cat(image ? "image " : "buffer ", number);
  return cat(image ? "image " : "sub-buffer ", number, " (at byte ", offset, " of buffer ", storage,
             ')');
}

std::string MemoryObject::part_text(const ByteSet& bytes) const {
  const ByteSet own = bytes.moved_by(-offset);
  if (!image || own.empty()) return cat(own.text(), " of ", name());
  const auto pixel_at = [&](uint64_t byte) {
    const uint64_t pixel = byte / image->pixel_bytes;
    const uint64_t row = pixel / image->extent[0];
    return cat('(', pixel % image->extent[0], ", ", row % image->extent[1],
               image->extent[2] > 1 ? cat(", ", row / image->extent[1]) : "", ')');
  };
  return cat("pixels from ", pixel_at(own.ranges[0].start), " to ",
             pixel_at(own.ranges.back().end - 1), " of ", name());
}

HostFault host_overrun(const Call& call, uint64_t size, uint64_t offset, const std::string& where,
                       uint64_t room) {
  return {Cause::host_out_of_bounds,
          cat(call.function, " reaches host ", ByteSet({offset, offset + size}).text(), " of ",
              where, ", which has only ", counted(room, "byte")),
          "Make the host's block as large as the transfer. Sizes, offsets and pitches count bytes.",
          {call}};
}

}  // namespace clshadow
