#pragma once

#include <set>
#include <vector>

#include "shadow/system/files.h"

namespace clshadow {

// Tells one run's results from the others in `out`. The run that holds the folder's lock owns the
// files that appear there. Any other writes to a subfolder, and moves its files up at the end under
// names that mark them as taken.
class RunFolder {
 public:
  explicit RunFolder(fs::path out);

  // Where this run's processes are to write.
  [[nodiscard]] const fs::path& path() const { return path_; }
  // This run's results files, now all directly under `out`.
  std::vector<fs::path> collect();

 private:
  fs::path out_;
  fs::path path_;
  FolderLock lock_;
  std::set<fs::path> earlier_;
};

}  // namespace clshadow
