#pragma once

#include <string>
#include <string_view>

#include "shadow/capture/codec.h"
#include "shadow/system/files.h"

namespace clshadow {

inline constexpr std::string_view kCaptureExtension = ".clcap";

std::string encode_capture(const Capture& capture);
// These throw DecodeError with the cause. `limit` bounds the size once decompressed.
Capture decode_capture(std::string_view file, uint64_t limit);
Capture read_capture(const fs::path& path, uint64_t limit);

}  // namespace clshadow
