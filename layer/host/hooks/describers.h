#pragma once

#include "layer/host/request.h"

// These put the arguments of a command in the terms of a Request. They are the same whether it is
// enqueued or recorded in a command buffer.
namespace clshadow::host {

using Unit = Part::Unit;
using Sizes = const size_t*;
inline constexpr auto kRead = Use::Kind::read;
inline constexpr auto kWrite = Use::Kind::write;

inline void describe_copy(Request& request, const Part& from, const Part& to) {
  request.kind = HostCommand::Kind::copy;
  request.parts = {from, to};
}

inline constexpr auto kBufferFill = [](Request& request, cl_mem buffer, const void* /*pattern*/,
                                       size_t pattern_size, size_t offset, size_t size,
                                       auto... /*events*/) {
  request.parts[0] = {buffer, kWrite, Unit::bytes, Box::of(offset, size)};
  request.pattern_size = pattern_size;
};

inline constexpr auto kImageFill = [](Request& request, cl_mem image, const void* /*colour*/,
                                      Sizes origin, Sizes region, auto... /*events*/) {
  request.parts[0] = {image, kWrite, Unit::pixels, Box::of(origin, region)};
};

inline constexpr auto kBufferCopy = [](Request& request, cl_mem from, cl_mem to, size_t from_offset,
                                       size_t to_offset, size_t size, auto... /*events*/) {
  describe_copy(request, {from, kRead, Unit::bytes, Box::of(from_offset, size)},
                {to, kWrite, Unit::bytes, Box::of(to_offset, size)});
};

inline constexpr auto kRectangleCopy =
    [](Request& request, cl_mem from, cl_mem to, Sizes from_origin, Sizes to_origin, Sizes region,
       size_t from_row, size_t from_slice, size_t to_row, size_t to_slice, auto... /*events*/) {
      describe_copy(request,
                    {from, kRead, Unit::bytes, Box::of(from_origin, region, from_row, from_slice)},
                    {to, kWrite, Unit::bytes, Box::of(to_origin, region, to_row, to_slice)});
    };

inline constexpr auto kImageCopy = [](Request& request, cl_mem from, cl_mem to, Sizes from_origin,
                                      Sizes to_origin, Sizes region, auto... /*events*/) {
  describe_copy(request, {from, kRead, Unit::pixels, Box::of(from_origin, region)},
                {to, kWrite, Unit::pixels, Box::of(to_origin, region)});
};

inline constexpr auto kImageToBuffer = [](Request& request, cl_mem from, cl_mem to, Sizes origin,
                                          Sizes region, size_t offset, auto... /*events*/) {
  describe_copy(request, {from, kRead, Unit::pixels, Box::of(origin, region)},
                {to, kWrite, Unit::as_other_part, Box::of(offset, 0)});
};

inline constexpr auto kBufferToImage = [](Request& request, cl_mem from, cl_mem to, size_t offset,
                                          Sizes origin, Sizes region, auto... /*events*/) {
  describe_copy(request, {from, kRead, Unit::as_other_part, Box::of(offset, 0)},
                {to, kWrite, Unit::pixels, Box::of(origin, region)});
};

template <Order::Role Role>
inline constexpr auto kOnlyOrder =
    [](Request& request, auto... /*arguments*/) { request.role = Role; };

// The bytes of SVM or unified memory at a pointer. Empty if it is into no allocation.
Part part_at(const void* pointer, size_t size, Use::Kind kind);

}  // namespace clshadow::host
