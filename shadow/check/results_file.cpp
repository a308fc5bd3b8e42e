#include "shadow/check/results_file.h"

#include <cerrno>

#include "shadow/model/text.h"
#include "shadow/system/own_programs.h"

namespace clshadow {

ResultsFile::Problem ResultsFile::failure() const {
  return cat("cannot write results to ", path_.parent_path().string(), ": ", write_error_text(),
             ". The report goes to standard error only");
}

ResultsFile::Problem ResultsFile::open(const fs::path& path, std::vector<Record>& earlier) {
  path_ = path;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  errno = error.value();
  if (error) return failure();
  const std::string text = read_file(path).value_or("");
  // A killed checker may have left half a line.
  for (const std::string_view line :
       split(std::string_view(text).substr(0, text.rfind('\n') + 1), '\n'))
    if (auto record = from_json_line(line); record && !std::holds_alternative<Summary>(*record) &&
                                            !std::holds_alternative<Unchecked>(*record))
      earlier.push_back(std::move(*record));
  if (!text.empty())
    if (Problem problem = finish(earlier)) return problem;
  file_ = open_to_append(path);
  return file_ ? std::nullopt : failure();
}

ResultsFile::Problem ResultsFile::append(const Record& record) {
  return write_all(file_.get(), to_json_line(record) + '\n') ? std::nullopt : failure();
}

ResultsFile::Problem ResultsFile::finish(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) text += to_json_line(record) + '\n';
  return write_file_atomically(path_, text) ? std::nullopt : failure();
}

}  // namespace clshadow
