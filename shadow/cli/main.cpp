#include <string>
#include <string_view>

#include "shadow/check/layer_server.h"

int main(int argc, char** argv) {
  if (argc != 3 || std::string_view(argv[1]) != "serve-layer") return 2;
  clshadow::serve_layer(std::stoi(argv[2]));
  return 0;
}
