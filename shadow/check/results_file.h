#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shadow/report/records.h"
#include "shadow/system/descriptor.h"
#include "shadow/system/files.h"

namespace clshadow {

// One process's JSON Lines. Records are appended as they come, so that they survive a kill.
// Each call returns the problem if it fails.
class ResultsFile {
 public:
  using Problem = std::optional<std::string>;

  // Makes the folder too. `earlier` gets what a previous checker of the process wrote.
  Problem open(const fs::path& path, std::vector<Record>& earlier);
  Problem append(const Record& record);
  // Replaces the whole file, now that the counts of repeats are final.
  Problem finish(const std::vector<Record>& records);

 private:
  // From errno.
  [[nodiscard]] Problem failure() const;

  fs::path path_;
  Descriptor file_;
};

}  // namespace clshadow
