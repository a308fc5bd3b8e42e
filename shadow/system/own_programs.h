#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shadow/system/descriptor.h"
#include "shadow/system/files.h"

namespace clshadow {

// What clshadow's own programs ask of Linux. The recording half needs none of it.

// These two come first in their processes.
void become_checker();
void become_disposable();
void lower_own_priority();
// For this thread and those that it starts, which keep their share of the time. Any other thread
// that wakes may then take their core at once, from Linux 6.12 on.
void give_way_to_waking_threads();
unsigned allowed_cores();

// On Ctrl-C, or a request to end.
void call_on_first_interrupt(void (*handler)(int signal));
// `handler` gets the address of a forbidden access, and returns whether it can now succeed. If
// not, the process ends.
void call_on_memory_fault(bool (*handler)(uintptr_t address));

bool can_read(const fs::path& path);
bool can_write_in(const fs::path& folder);
bool can_execute(const fs::path& path);

// These are invalid on failure, with errno set. The first is for the user alone.
Descriptor open_to_append(const fs::path& path);
Descriptor open_to_replace(const fs::path& path);
// A new folder, whose name is `start` and six more characters.
std::optional<fs::path> make_unique_folder(const fs::path& start);

// A file in memory that children can append to.
class LogFile {
 public:
  bool open();
  [[nodiscard]] int descriptor() const { return file_.get(); }
  // What has been written since the last call, up to a limit.
  std::string take();

 private:
  Descriptor file_;
};

fs::path dynamic_linker();

}  // namespace clshadow
