#include "shadow/system/environment.h"

#include <windows.h>

#include <algorithm>

#include "shadow/system/windows/wide.h"

namespace clshadow {

// Elevation does not pass the environment on.
bool has_raised_privileges() { return false; }

std::optional<std::string> variable(const char* name) {
  const std::wstring value = wide_answer([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(wide(name).c_str(), text, size);
  });
  return value.empty() ? std::nullopt : std::optional(narrow(value));
}

Environment current_environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  Environment variables;
  for (const wchar_t* entry = block.get(); entry && *entry; entry += wcslen(entry) + 1) {
    const std::string text = narrow(entry);
    const size_t equals = text.find('=', 1);
    if (equals == std::string::npos) continue;
    // Names are alike in either case here.
    std::string name = text.substr(0, equals);
    for (char& c : name)
      if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    variables.emplace(name, text.substr(equals + 1));
  }
  return variables;
}

std::string home_of_account() { return variable("USERPROFILE").value_or(""); }

}  // namespace clshadow
