#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/prepare.h"
#include "shadow/cli/settings_text.h"

namespace clshadow {

int show_settings(const SettingsOptions& options, const Flags& flags) {
  if (options.markdown)
    print(settings_as_markdown());
  else if (options.toml)
    print(settings_as_toml());
  else
    print(settings_in_force(valid_settings(flags), ""));
  return kSuccess;
}

}  // namespace clshadow
