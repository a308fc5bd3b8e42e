#pragma once

#include <string>
#include <string_view>

#include "shadow/capture/codec.h"

namespace clshadow {

// The stored form of the model: a Protocol Buffers message. A reader passes over the fields that it
// does not know, and gives those that are missing their defaults. The readers throw DecodeError.

std::string encode_tagged(const Program& program);
Program decode_tagged_program(std::string_view message);

// The memory follows the message, which could hold no more than 2 GiB of it.
std::string encode_tagged(const Capture& capture);
Capture decode_tagged_capture(std::string_view body);

}  // namespace clshadow
