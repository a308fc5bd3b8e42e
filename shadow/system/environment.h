#pragma once

#include <map>
#include <optional>
#include <string>

namespace clshadow {

using Environment = std::map<std::string, std::string>;

// Set-user-ID, set-group-ID or file capabilities: the environment is then not to be trusted.
bool has_raised_privileges();
// Nothing if the variable is unset or empty, or the process has raised privileges.
std::optional<std::string> variable(const char* name);
Environment current_environment();
// The user's home folder by the system's records, which HOME need not be. Empty if there is none.
std::string home_of_account();
// For a variable that is a list with colons between its items.
void put_first(Environment& environment, const char* name, const std::string& item);

}  // namespace clshadow
