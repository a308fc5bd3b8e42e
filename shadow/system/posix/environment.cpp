#include "shadow/system/environment.h"

#include <pwd.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace clshadow {

bool has_raised_privileges() { return getauxval(AT_SECURE) != 0; }

std::optional<std::string> variable(const char* name) {
  const char* value =
      has_raised_privileges() ? nullptr : std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

std::string home_of_account() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &found);
  return found ? found->pw_dir : "";
}

void put_first(Environment& environment, const char* name, const std::string& item) {
  std::string& list = environment[name];
  list = list.empty() ? item : item + ':' + list;
}

Environment current_environment() {
  Environment variables;
  if (has_raised_privileges() || !environ) return variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace clshadow
