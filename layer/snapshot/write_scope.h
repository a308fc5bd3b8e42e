#pragma once

#include <memory>
#include <vector>

#include "layer/objects/queue_facts.h"
#include "layer/snapshot/regions.h"

namespace clshadow {

// Marks a launch's memory as being written for as long as it lives.
class WriteScope {
 public:
  WriteScope(const std::vector<Region>& regions, const QueueFacts& queue);
  WriteScope(const WriteScope&) = delete;
  WriteScope& operator=(const WriteScope&) = delete;
  ~WriteScope();

  // The version before this scope, and the one after it if nothing else writes.
  [[nodiscard]] uint64_t version_before(const Storage& storage) const;
  [[nodiscard]] uint64_t version_after(const Storage& storage) const {
    return version_before(storage) + 2;
  }
  // Whether nothing else has written since the scope began, or can.
  [[nodiscard]] bool is_alone_on(const Storage& storage) const;

 private:
  std::vector<std::pair<std::shared_ptr<Storage>, uint64_t>> versions_;
};

}  // namespace clshadow
