#pragma once

#include <map>
#include <mutex>

#include "layer/quietly.h"
#include "shadow/capture/layer_protocol.h"

namespace clshadow {

// Which kernels' launches the layer has skipped, until the checker is told. For any thread.
class SkipNotes {
 public:
  void add(std::string_view kernel, Skip reason, uint64_t launch) noexcept {
    const std::lock_guard lock(mutex_);
    quietly([&] {
      if (kinds_.size() < LaunchCounts::kMostKernels)
        ++kinds_
              .try_emplace({std::string(kernel), reason},
                           SkippedLaunches::Kind{std::string(kernel), reason, launch})
              .first->second.count;
    });
  }

  SkippedLaunches take() {
    const std::lock_guard lock(mutex_);
    SkippedLaunches message;
    for (auto& [key, kind] : std::exchange(kinds_, {})) message.kinds.push_back(std::move(kind));
    return message;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, Skip>, SkippedLaunches::Kind> kinds_;
};

}  // namespace clshadow
