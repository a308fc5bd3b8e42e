#include "shadow/model/journal.h"

#include "shadow/model/text.h"

namespace clshadow {

std::string MemoryObject::name() const {
  if (storage == number) return cat(image ? "image " : "buffer ", number);
  return cat(image ? "image " : "sub-buffer ", number, " (at byte ", offset, " of buffer ", storage,
             ')');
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
