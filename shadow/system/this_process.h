#pragma once

#include <functional>
#include <string>

#include "shadow/model/launch.h"

namespace clshadow {

uint32_t process_id();
// The program's file name, without its folder.
std::string program_name();
Process this_process(std::string name);

// A thread that takes none of the application's signals, and that nobody joins. False on failure.
bool start_quiet_thread(const char* name, std::function<void()> work);

// Counts nanoseconds in steps of a few milliseconds, and takes only a few to read.
int64_t coarse_now();

// Windows ends every other thread before a library learns that the process is exiting.
#ifdef _WIN32
inline constexpr bool kThreadsOutliveExit = false;
#else
inline constexpr bool kThreadsOutliveExit = true;
#endif

// `last` gets the exit status, or -1 where the system does not tell it. Call each of these once.
void call_at_exit(void (*last)(int status));
void call_in_forked_child(void (*first)());
bool is_main_thread();

}  // namespace clshadow
