#include "shadow/execute/confined/disposable.h"

#include <cstdlib>

#include "shadow/system/confine.h"
#include "shadow/system/own_programs.h"

namespace clshadow {

DeviceOpened confine(const OpenDevice& request) {
  if (request.confine_to.empty()) return {};
  return {.network_denied = deny_network(),
          .writes_denied = deny_writes_outside(request.confine_to)};
}

void run_disposable(void (*serve)(Channel& channel)) {
  try {
    Channel channel{adopt(kExecutorSocket)};
    become_disposable();
    if (channel.receive() == Channel::Progress::done)
      serve(channel);
    else
      write_all(kStandardError, "clshadow starts this program itself; see `clshadow --help`\n");
  } catch (const std::exception& error) {
    write_all(kStandardError, error.what());
  }
  // Drivers' exit handlers have nothing to save, and some crash.
  std::_Exit(1);
}

}  // namespace clshadow
