#include "shadow/system/this_process.h"

#include <windows.h>

#include <cstdlib>
#include <thread>

#include "shadow/system/environment.h"
#include "shadow/system/windows/wide.h"

namespace clshadow {

uint32_t process_id() { return GetCurrentProcessId(); }

std::string program_name() {
  const fs::path program = wide_answer(
      [](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
  return program.stem().string();
}

Process this_process(std::string name) {
  return {process_id(), std::move(name), variable("COMPUTERNAME").value_or("")};
}

bool start_quiet_thread(const char* /*name*/, std::function<void()> work) {
  try {
    std::thread(std::move(work)).detach();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

int64_t coarse_now() { return static_cast<int64_t>(GetTickCount64()) * 1'000'000; }

void call_at_exit(void (*last)(int status)) {
  static auto* const handler = last;
  std::atexit([] { handler(-1); });
}

void call_in_forked_child(void (* /*first*/)()) {}

}  // namespace clshadow
