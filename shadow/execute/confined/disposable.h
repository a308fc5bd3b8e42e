#pragma once

#include "shadow/capture/channel.h"
#include "shadow/execute/job.h"

// The start of the programs that run foreign code for a checker: the executor and the engine.
namespace clshadow {

// Calls `serve` once the checker's first message has arrived, and ends the process after it.
[[noreturn]] void run_disposable(void (*serve)(Channel& channel));

// Confines the process as the request asks, and says how far that worked.
DeviceOpened confine(const OpenDevice& request);

}  // namespace clshadow
