// Stands for foreign code in the shadow's process. When loaded, it tries to make the file
// PRYING_FILE and a socket, and notes in its own temporary folder whether it got the socket.

#include <sys/socket.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace {

__attribute__((constructor)) void pry() {
  const std::ofstream outside(secure_getenv("PRYING_FILE"));
  std::ofstream(std::string(secure_getenv("TMPDIR")) + "/socket")
      << (socket(AF_INET, SOCK_STREAM, 0) >= 0 ? "yes" : "no");
}

}  // namespace
