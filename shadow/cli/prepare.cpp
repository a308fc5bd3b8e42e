#include "shadow/cli/prepare.h"

#include <algorithm>
#include <set>

#include "shadow/capture/capture_file.h"
#include "shadow/cli/exit_status.h"
#include "shadow/execute/drivers.h"
#include "shadow/model/text.h"
#include "shadow/replay/headers.h"
#include "shadow/system/own_programs.h"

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
  if (error || !can_write_in(folder))
    throw WrongCall(cat("cannot write to ", folder.string(), ": ",
                        error ? error.message() : error_text(), "; choose a writable folder"));
}

Capture load_capture(const fs::path& path, const Settings& settings) {
  try {
    Capture capture = read_capture(path, settings.capture_size_limit);
    splice_headers(capture.launch, Drivers(settings, Drivers::Launches::captured).engine(),
                   settings.timeout);
    return capture;
  } catch (const DecodeError& error) {
    throw WrongCall(cat("cannot read the capture ", path.string(), ": ", error.what()));
  }
}

std::vector<fs::path> captures_under(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.emplace_back(path);
      continue;
    }
    for (fs::recursive_directory_iterator entry(path, error), end; entry != end;
         entry.increment(error))
      if (entry->path().extension() == kCaptureExtension) files.push_back(entry->path());
    if (error) throw WrongCall(cat("cannot read all of ", path, ": ", error.message()));
  }
  std::ranges::stable_sort(files, {}, &fs::path::filename);
  std::set<fs::path> seen;
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    return !error && !seen.insert(real).second;
  });
  return files;
}

void write_files(const fs::path& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, content] : files)
    if (!write_file_atomically(folder / name, content))
      throw std::runtime_error(cat("cannot write ", (folder / name).string(), ": ", error_text()));
}

void require_unedited(const fs::path& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, content] : files)
    if (name.ends_with(".cl") && read_file(folder / name).value_or(content) != content)
      throw WrongCall(cat((folder / name).string(),
                          " has been edited, or is another kernel's; name a new or empty folder"));
}

void print(std::string_view text) {
  if (!write_all(kStandardOutput, text))
    throw std::runtime_error(cat("cannot write to standard output: ", error_text()));
}

}  // namespace clshadow
