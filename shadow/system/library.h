#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "shadow/system/files.h"

namespace clshadow {

// A shared library, held open.
class Library {
 public:
  Library() = default;
  // By a path, or by a name that the system looks for. It then stays for good.
  static Library open(const fs::path& name);
  // Only if the process has it already.
  static Library loaded(const fs::path& name);
  // Why this thread's last `open` failed.
  static std::string problem();

  explicit operator bool() const { return handle_ != nullptr; }
  bool operator==(const Library&) const = default;

  // In the library or, on Linux, in those that it needs. Null if it is not there.
  [[nodiscard]] void* symbol(const char* name) const;
  template <class Function>
  bool bind(const char* name, Function& function) const {
    function = reinterpret_cast<Function>(symbol(name));
    return function != nullptr;
  }

 private:
  std::shared_ptr<void> handle_;
};

// The library or program that holds an address; empty if none does.
fs::path library_holding(const void* address);
void keep_library_loaded(const void* address_in_it);

// Only our drop-in library exports this.
inline constexpr const char* kDropInSymbol = "clshadow_drop_in";
// The name that it goes by once it is loaded.
extern const char* const kDropInName;

// The system's own OpenCL library, under each path that it may have, the likeliest first.
std::vector<fs::path> system_opencl_libraries();

// True for the first library of ours that asks, and false for any other in the process.
// Each must export its flag as clshadow_is_first.
bool is_first_of_our_libraries(std::atomic<bool>& own_flag);

}  // namespace clshadow
