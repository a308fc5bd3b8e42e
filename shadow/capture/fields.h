#pragma once

#include "shadow/model/launch.h"

// A field's place in its list is its tag in stored files, so a list may only grow at its end. Those
// behind `since_format_2` are not in files of format 1.
namespace clshadow {

void since_format_2(auto& visit, auto&... values) {
  if constexpr (requires { visit.reads_format_1; })
    if (visit.reads_format_1) return;
  visit(values...);
}

void fields(auto& visit, Device& v) {
  visit(v.name, v.platform, v.driver_version, v.version, v.library, v.extensions,
        v.local_memory_limit, v.max_group_size, v.address_bits, v.is_cpu, v.keeps_denormals,
        v.has_images);
}
void fields(auto& visit, Header& v) { visit(v.path, v.text); }
void fields(auto& visit, Unit& v) {
  visit(v.source, v.options);
  since_format_2(visit, v.folder, v.headers);
}
void fields(auto& visit, SpecializationConstant& v) { visit(v.id, v.value); }
void fields(auto& visit, Program& v) {
  visit(v.units, v.linked, v.link_options, v.spirv, v.constants, v.digest);
}
void fields(auto& visit, Range& v) {
  visit(v.dimensions, v.global, v.local, v.offset, v.local_size);
}
void fields(auto& visit, ImageShape& v) {
  visit(v.type, v.channel_order, v.channel_type, v.pixel_bytes, v.extent);
}
void fields(auto& visit, Allocation& v) {
  visit(v.before, v.image);
  since_format_2(visit, v.address, v.variable, v.is_declared);
}
void fields(auto& visit, Sampler& v) { visit(v.normalized, v.addressing, v.filter); }
void fields(auto& visit, Argument& v) {
  visit(v.kind, v.value, v.allocation, v.offset, v.size, v.sampler);
}
void fields(auto& visit, Launch& v) {
  visit(v.number, v.kernel, v.program, v.primary, v.range, v.arguments, v.allocations,
        v.local_bytes);
  since_format_2(visit, v.sub_group_width, v.lacks_memory, v.series, v.turn);
}
void fields(auto& visit, Outcome& v) {
  visit(v.status, v.detail, v.after, v.local_bytes, v.contended, v.repeated);
}
void fields(auto& visit, Process& v) { visit(v.pid, v.name, v.host); }
void fields(auto& visit, Capture& v) { visit(v.process, v.launch, v.outcome); }

}  // namespace clshadow
