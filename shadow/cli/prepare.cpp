#include "shadow/cli/prepare.h"

#include <unistd.h>

#include "shadow/capture/capture_file.h"
#include "shadow/cli/exit_status.h"
#include "shadow/model/text.h"

namespace clshadow {

LoadedSettings valid_settings(const Flags& flags) {
  LoadedSettings loaded = load_settings(flags);
  std::vector<std::string> problems = loaded.errors;
  problems.insert(problems.end(), loaded.warnings.begin(), loaded.warnings.end());
  if (!problems.empty()) throw WrongCall(join(problems, "\n  "));
  return loaded;
}

fs::path installed(Component component) {
  if (const auto path = locate(component)) return path->lexically_normal();
  throw std::runtime_error(
      cat(file_name(component),
          " is not beside clshadow or under the same prefix; install clshadow again"));
}

void make_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK | X_OK) != 0)
    throw WrongCall(cat("cannot write to ", folder.string(), ": ",
                        error ? error.message() : error_text(), "; choose a writable folder"));
}

Capture load_capture(const fs::path& path, const Settings& settings) {
  try {
    return read_capture(path, settings.capture_size_limit);
  } catch (const DecodeError& error) {
    throw WrongCall(cat("cannot read the capture ", path.string(), ": ", error.what()));
  }
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text))
    throw std::runtime_error(cat("cannot write to standard output: ", error_text()));
}

}  // namespace clshadow
