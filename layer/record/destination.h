#pragma once

#include <variant>

#include "shadow/capture/layer_protocol.h"
#include "shadow/capture/ledger.h"

namespace clshadow {

// A launch that will kill the process is nearly always one of its kernel's first.
inline constexpr uint64_t kCarefulLaunches = 8;

// Where recorded launches go: to the checker, or into capture files. Only the recorder's thread
// uses it, except where it says otherwise.
class Destination {
 public:
  using Message = std::variant<LaunchBegun, LaunchEnded, JournalPage, LaunchCounts, Complaint,
                               SkippedLaunches, Goodbye>;
  struct Exchange {
    // All that was posted has gone.
    bool is_flushed = true;
    std::vector<LaunchReleased> released;
    // It has been replaced or closed, and what it had not released is lost.
    bool has_ended = false;
  };

  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  // These two are for any thread. `function` must be a literal.
  [[nodiscard]] virtual Ledger& ledger() = 0;
  virtual SharedCall call_here(const char* function, int32_t status) = 0;

  [[nodiscard]] virtual bool is_open() const = 0;
  virtual void close() = 0;
  // A launch's memory must stay alive until it is released.
  virtual void post(Message message) = 0;
  [[nodiscard]] virtual size_t unsent_bytes() const = 0;
  // Sends and receives what it can, with hardly any waiting.
  virtual Exchange exchange() = 0;

  // In a forked child.
  virtual void abandon() const = 0;
};

}  // namespace clshadow
