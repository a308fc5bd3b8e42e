#include "shadow/model/variables.h"

#include "shadow/model/text.h"

namespace clshadow {

std::string variable_kernels(const Launch& launch) {
  std::string text;
  for (size_t i = 0; i < launch.allocations.size(); ++i) {
    const std::string& name = launch.allocations[i].variable;
    if (name.empty()) continue;
    const std::string own = cat("((volatile __global uchar*)&", name, ")[clshadow_at]");
    const auto add = [&](const char* verb, const std::string& copy) {
      text += cat("\n__kernel void clshadow_", verb, '_', i,
                  "(__global uchar* clshadow_bytes) {\n"
                  "  const size_t clshadow_at = get_global_id(0);\n  ",
                  copy, ";\n}\n");
    };
    add("set", own + " = clshadow_bytes[clshadow_at]");
    add("get", "clshadow_bytes[clshadow_at] = " + own);
  }
  return text;
}

}  // namespace clshadow
