#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shadow/system/files.h"

namespace clshadow {

inline constexpr std::string_view kProbeEntry = "probe-loader";

// What an ICD loader did when a process of its own asked it to load the layer.
struct LoaderProbe {
  // Empty if the library cannot be loaded; `problem` then says why.
  fs::path file;
  std::string problem;
  bool loaded_layer = false;
  // Without a platform a loader stops before its layers, and only its text can tell.
  bool honours_layers = false;
  std::vector<std::string> devices;
};

// `library` is as dlopen takes it. Answers are remembered.
const LoaderProbe& probe_loader(const std::string& library);
// The other side, in the child.
[[noreturn]] void serve_probe(const char* library);

}  // namespace clshadow
