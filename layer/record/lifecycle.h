#pragma once

#include "config/settings.h"
#include "layer/record/recorder.h"

namespace clshadow {

// Read once, when first needed.
const LoadedSettings& layer_settings();

// `last_words` is called once, just before the recorder finishes.
void begin_lifecycle(void (*last_words)());
// For a loader that is about to go: nothing may call OpenCL after this.
void end_lifecycle();

// This process's recorder, started on first use. Null once the process is exiting.
Recorder* recorder();
// The same, but never starts one.
Recorder* running_recorder();

// Call when the application has waited for the device, and pass on the status that it is to get.
cl_int after_waiting(cl_int status) noexcept;

// Call after a launch that may have made the driver load or create something. Exit handlers run
// last in, first out, and queued work must be drained before the driver's own handlers run.
void drain_before_driver_exits();

}  // namespace clshadow
