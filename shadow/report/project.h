#pragma once

#include <optional>
#include <vector>

#include "shadow/model/finding.h"
#include "shadow/system/files.h"

namespace clshadow {

// The user's own files.
class Project {
 public:
  // `folder` is the `project` setting.
  explicit Project(const std::string& folder);

  // Gives each location the file that its passage was copied from, if one is found in time.
  void find_originals(Finding& finding) const;
  // The path from the project's root, if that is a file inside it.
  [[nodiscard]] std::optional<std::string> inside(const fs::path& path) const;

 private:
  [[nodiscard]] std::vector<fs::path> candidates(const Finding& finding) const;

  fs::path root_;
};

}  // namespace clshadow
