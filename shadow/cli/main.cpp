#include <exception>
#include <new>
#include <string>
#include <string_view>

#include "shadow/check/layer_server.h"
#include "shadow/cli/command_line.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/loader_probe.h"
#include "shadow/report/log.h"

int main(int argc, char** argv) {
  using namespace clshadow;
  try {
    // Two entries that only clshadow itself uses.
    if (argc == 3 && std::string_view(argv[1]) == "serve-layer") {
      serve_layer(std::stoi(argv[2]));
      return kSuccess;
    }
    if (argc == 3 && argv[1] == kProbeEntry) serve_probe(argv[2]);
    return run_command_line(argc, argv);
  } catch (const WrongCall& error) {
    log_error(error.what());
    return kWrongCall;
  } catch (const std::bad_alloc&) {
    log_error("clshadow ran out of memory");
    return kToolFailed;
  } catch (const std::exception& error) {
    log_error(error.what());
    return kToolFailed;
  }
}
