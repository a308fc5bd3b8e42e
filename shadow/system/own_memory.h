#pragma once

#include <functional>
#include <optional>
#include <span>

#include "shadow/model/byte_set.h"
#include "shadow/model/call.h"

namespace clshadow {

// What the host checks ask of the application's own memory.

// Calls `visit` for each frame from the inside out, until it returns false. It gets the return
// address, and where the frame ends.
void walk_stack(const std::function<bool(uintptr_t address, uintptr_t end)>& visit);
// A coroutine runs elsewhere, on a stack whose end is not known.
ByteRange stack_of_this_thread();
// Nothing for an address that is in no module's code or data.
std::optional<Frame> place_in_module(uintptr_t address);
// Null unless the program, or a library that all can see, has it.
void* global_symbol(const char* name);
// Fills `into` from the ranges. False, and no crash, if any of them is not readable.
bool read_own_memory(std::span<const ByteRange> ranges, std::span<char> into);

}  // namespace clshadow
