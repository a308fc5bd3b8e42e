#pragma once

namespace clshadow {

// Parses the arguments and runs the command that they name. Returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace clshadow
