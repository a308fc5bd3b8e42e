#pragma once

#include <optional>
#include <string>

#include "shadow/model/launch.h"
#include "shadow/system/files.h"

namespace clshadow {

struct SavedCapture {
  // Relative to the results folder; empty if the capture was not saved.
  std::string path;
  std::string problem;
  // By how much it would have passed the limit.
  uint64_t excess = 0;
  uint64_t bytes = 0;
};

// The captures under a results folder, kept below a size that all processes share.
class CaptureFolder {
 public:
  CaptureFolder(fs::path out, uint64_t limit) : out_(std::move(out)), limit_(limit) {}

  // A failure is returned and never thrown: the finding must outlive its capture.
  SavedCapture save(const Capture& capture);
  void remove(const std::string& path);

 private:
  void update_usage(uint64_t wanted);

  fs::path out_;
  uint64_t limit_;
  uint64_t used_ = 0;
  // The folder's time after our last write: a later one means that somebody else wrote too.
  fs::file_time_type measured_;
  bool is_stale_ = false;
  std::chrono::steady_clock::time_point next_measure_;
};

}  // namespace clshadow
