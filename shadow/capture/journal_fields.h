#pragma once

#include "shadow/capture/fields.h"
#include "shadow/model/journal.h"

// These pass only between the processes of one build, and are never stored.
namespace clshadow {

void fields(auto& visit, ByteRange& v) { visit(v.start, v.end); }
void fields(auto& visit, ByteSet& v) { visit(v.ranges); }
void fields(auto& visit, Area& v) { visit(v.start, v.extent, v.row_pitch, v.slice_pitch); }
void fields(auto& visit, Frame& v) { visit(v.module, v.offset); }
void fields(auto& visit, Call& v) { visit(v.function, v.status, v.stack); }
void fields(auto& visit, Tick& v) { visit(v.chain, v.count); }
void fields(auto& visit, VectorClock& v) { visit(v.counts); }
void fields(auto& visit, MemoryObject& v) {
  visit(v.number, v.storage, v.offset, v.size, v.image, v.kernels_may_read, v.kernels_may_write,
        v.created, v.flagged, v.address, v.is_host_writable);
}
void fields(auto& visit, Use& v) { visit(v.kind, v.object, v.area, v.argument); }
void fields(auto& visit, LaunchNote& v) { visit(v.number, v.kernel, v.range, v.ticket, v.skip); }
void fields(auto& visit, LimitsAsked& v) { visit(v.group_size, v.local_memory, v.constant_memory); }
void fields(auto& visit, HostCommand& v) {
  visit(v.kind, v.call, v.queue, v.in_order, v.tick, v.after, v.is_doubtful, v.may_meet_others,
        v.uses, v.mapping, v.invalidates, v.launch, v.asked, v.submitted);
}
void fields(auto& visit, HostFault& v) {
  visit(v.cause, v.headline, v.fix, v.calls, v.launches, v.detail, v.kernel, v.times,
        v.is_forecast);
}
void fields(auto& visit, HostChange& v) { visit(v.object, v.bytes, v.during_launches); }
void fields(auto& visit, StorageBorn& v) { visit(v.object); }
void fields(auto& visit, StorageAddress& v) { visit(v.object, v.address); }
void fields(auto& visit, StorageLost& v) { visit(v.storage, v.released); }
void fields(auto& visit, StaticTransfer& v) { visit(v.call, v.start, v.size); }

}  // namespace clshadow
