#pragma once

#include <deque>
#include <map>
#include <set>

#include "config/settings.h"
#include "layer/record/destination.h"
#include "shadow/capture/capture_folder.h"
#include "shadow/report/records.h"

namespace clshadow {

// Capture mode, which needs no other process. The files are whole at every moment, and the results
// are as of the last launch that was saved, so the application may die at any time.
class CaptureWriter final : public Destination {
 public:
  explicit CaptureWriter(const LoadedSettings& loaded);

  [[nodiscard]] Ledger& ledger() override { return ledger_; }
  // A capture does not keep it.
  SharedCall call_here(const char* /*function*/, int32_t /*status*/) override { return nullptr; }
  [[nodiscard]] bool is_open() const override { return is_open_; }
  void close() override { is_open_ = false; }
  void post(Message message) override;
  [[nodiscard]] size_t unsent_bytes() const override { return 0; }
  Exchange exchange() override;
  void abandon() const override {}

 private:
  struct Begun {
    Launch launch;
    // The capture that stands for it until it has ended, if any.
    std::string path;
  };

  void begin(LaunchBegun message);
  void end(const LaunchEnded& message);
  SavedCapture save(const Launch& launch, const Outcome& outcome);
  void drop_oldest();
  void note(const std::string& topic, const std::string& text);
  Summary write_results();

  const Settings& settings_;
  Ledger ledger_{};
  Summary summary_;
  std::optional<CaptureFolder> folder_;
  fs::path results_;
  std::map<uint64_t, Begun> begun_;
  std::map<std::string, uint64_t> launches_of_kernel_;
  // With `capture_last`, oldest first.
  std::deque<SavedCapture> kept_;
  uint64_t kept_bytes_ = 0;
  std::map<std::string, Note> notes_;
  std::vector<LaunchReleased> released_;
  bool has_news_ = true;
  bool is_open_ = true;
};

}  // namespace clshadow
