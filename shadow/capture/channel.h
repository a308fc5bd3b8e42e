#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "shadow/capture/codec.h"
#include "shadow/system/clock.h"
#include "shadow/system/descriptor.h"

namespace clshadow {

// Messages between two of our processes, over a stream socket. A blob in shared memory travels as
// a reference, and a program or device travels once. One thread may send while another receives.
class Channel final : private References {
 public:
  enum class Progress : uint8_t { done, timed_out, closed };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // Queues a message. Its blobs must stay alive until `flush` is done.
  template <class Message>
  void post(const Message& message) {
    const size_t start = begin_frame(Message::kTag);
    Writer(outgoing_, this)(message);
    end_frame(start);
  }
  Progress flush(Clock::time_point deadline = Clock::time_point::max());
  [[nodiscard]] size_t unsent_bytes() const { return outgoing_.size() - sent_; }

  // Waits for the next message, which `holds` and `take` then refer to.
  Progress receive(Clock::time_point deadline = Clock::time_point::max());
  template <class Message>
  [[nodiscard]] bool holds() const {
    return tag_ == Message::kTag;
  }
  template <class Message>
  Message take() {
    if (!holds<Message>()) throw DecodeError("unexpected message");
    return decode<Message>(frame_, this);
  }

  void abandon() const { socket_.abandon(); }

 private:
  struct Attachment {
    size_t position;
    int descriptor;
  };
  struct Borrowed;

  bool lend(const Blob& blob) override;
  Blob borrow(const LentBlob& lent) override;
  std::pair<uint32_t, bool> slot_for(std::shared_ptr<const void> object) override;
  std::shared_ptr<const void>& received(uint32_t slot) override;

  size_t begin_frame(uint8_t tag);
  void end_frame(size_t start);
  bool next_frame();
  Progress read_more(Clock::time_point deadline);
  std::shared_ptr<Descriptor> next_file();

  Descriptor socket_;

  std::string outgoing_;
  size_t sent_ = 0;
  std::deque<Attachment> attachments_;
  std::unordered_map<std::shared_ptr<const void>, uint32_t> sent_objects_;

  std::vector<char> incoming_;
  size_t filled_ = 0;
  size_t consumed_ = 0;
  uint8_t tag_ = 0;
  std::string_view frame_;
  std::deque<Descriptor> arrived_files_;
  std::map<uint64_t, std::weak_ptr<Descriptor>> open_files_;
  // The newest first. Memory that its owner reuses stays mapped, to save its page faults.
  std::deque<std::shared_ptr<Borrowed>> mappings_;
  std::vector<std::shared_ptr<const void>> received_objects_;
};

}  // namespace clshadow
