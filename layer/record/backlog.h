#pragma once

#include <deque>
#include <memory>

#include "layer/record/recording.h"

namespace clshadow {

using Recordings = std::deque<std::shared_ptr<Recording>>;

// Counts the launches that are being recorded or checked, and the memory that they hold. Each goes
// through `reserve` and `submit`, then leaves the device and is retired. The caller holds the
// recorder's lock.
class Backlog {
 public:
  struct Progress {
    size_t left_device = 0;
    size_t found_light = 0;
    size_t retired = 0;
    size_t retired_light = 0;
    uint64_t retired_bytes = 0;
  };

  // Whether one more launch would keep the backlog within `limit`. Any launch may go alone.
  [[nodiscard]] bool fits(uint64_t bytes, uint64_t limit) const {
    return empty() || reserved_bytes_ + bytes <= limit;
  }
  [[nodiscard]] size_t launches() const { return launches_; }
  // Leaves out those that have turned out to hold little memory of their own.
  [[nodiscard]] size_t heavy_launches() const { return launches_ - light_; }

  void reserve(uint64_t bytes) {
    reserved_bytes_ += bytes;
    ++launches_;
  }
  void submit(const std::shared_ptr<Recording>& recording) {
    recording->ticket = next_ticket_++;
    arrivals_.push_back(recording);
    ++on_device_;
    is_handed_over_ = false;
  }
  void note(const Progress& progress) {
    on_device_ -= progress.left_device;
    at_checker_ += progress.left_device - progress.retired;
    launches_ -= progress.retired;
    light_ += progress.found_light - progress.retired_light;
    reserved_bytes_ -= progress.retired_bytes;
  }

  // What has been submitted since the last call.
  Recordings take_arrivals() { return std::exchange(arrivals_, {}); }
  // Call once what has left the device has been written to the checker's socket.
  void note_flushed() { is_handed_over_ = on_device_ == 0; }

  [[nodiscard]] bool empty() const { return launches_ == 0; }
  [[nodiscard]] bool any_on_device() const { return on_device_ > 0; }
  [[nodiscard]] bool any_at_checker() const { return at_checker_ > 0; }
  // Whether every launch submitted so far has gone to the checker.
  [[nodiscard]] bool is_handed_over() const { return is_handed_over_; }

 private:
  Recordings arrivals_;
  uint64_t next_ticket_ = 0;
  uint64_t reserved_bytes_ = 0;
  size_t launches_ = 0;
  size_t light_ = 0;
  size_t on_device_ = 0;
  size_t at_checker_ = 0;
  bool is_handed_over_ = true;
};

}  // namespace clshadow
