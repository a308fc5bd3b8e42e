#include "shadow/capture/channel.h"

#include <algorithm>
#include <cstring>

#include "shadow/system/mapping.h"
#include "shadow/system/socket.h"

namespace clshadow {
namespace {

constexpr size_t kHeaderBytes = sizeof(uint64_t) + 1;
constexpr uint32_t kObjectSlots = 512;
constexpr size_t kReadBytes = size_t{256} << 10;
constexpr size_t kLargestKeptBuffer = size_t{64} << 20;

}  // namespace

struct Channel::Borrowed {
  std::shared_ptr<Descriptor> file;
  LentBlob lent;
  Mapping mapping;
};

size_t Channel::begin_frame(uint8_t tag) {
  const size_t start = outgoing_.size();
  Writer{outgoing_}(uint64_t{0}, tag);
  return start;
}

void Channel::end_frame(size_t start) {
  const uint64_t size = outgoing_.size() - start - kHeaderBytes;
  std::memcpy(&outgoing_[start], &size, sizeof size);
}

bool Channel::lend(const Blob& blob) {
  if (blob.backing().descriptor < 0) return false;
  attachments_.push_back({outgoing_.size(), blob.backing().descriptor});
  return true;
}

std::pair<uint32_t, bool> Channel::slot_for(std::shared_ptr<const void> object) {
  if (sent_objects_.size() == kObjectSlots) sent_objects_.clear();
  const auto [entry, is_new] =
      sent_objects_.try_emplace(std::move(object), static_cast<uint32_t>(sent_objects_.size()));
  return {entry->second, !is_new};
}

Channel::Progress Channel::flush(Clock::time_point deadline) {
  while (sent_ < outgoing_.size()) {
    // A descriptor goes with the byte that refers to it, so it never arrives late.
    const bool attach = !attachments_.empty() && attachments_.front().position == sent_;
    const size_t next = attach ? 1 : 0;
    const size_t end = next < attachments_.size() ? attachments_[next].position : outgoing_.size();
    const int socket = socket_.get();
    const Transferred done = send_some(socket, {&outgoing_[sent_], end - sent_},
                                       attach ? attachments_.front().descriptor : -1);
    if (done.is_closed) return Progress::closed;
    if (done.bytes > 0) {
      sent_ += done.bytes;
      if (attach) attachments_.pop_front();
    } else if (!wait_until_ready(socket, Readiness::to_send, deadline)) {
      return Progress::timed_out;
    }
  }
  if (outgoing_.capacity() > kLargestKeptBuffer) std::string().swap(outgoing_);
  outgoing_.clear();
  sent_ = 0;
  return Progress::done;
}

bool Channel::next_frame() {
  const size_t waiting = filled_ - consumed_;
  if (waiting < kHeaderBytes) return false;
  const char* start = &incoming_[consumed_];
  const auto size = load<uint64_t>(start);
  if (size > waiting - kHeaderBytes) return false;
  tag_ = load<uint8_t>(start + sizeof size);
  frame_ = {start + kHeaderBytes, size};
  consumed_ += kHeaderBytes + size;
  return true;
}

Channel::Progress Channel::read_more(Clock::time_point deadline) {
  if (consumed_ > 0) {
    std::memmove(incoming_.data(), incoming_.data() + consumed_, filled_ - consumed_);
    filled_ -= std::exchange(consumed_, 0);
    if (filled_ == 0 && incoming_.size() > kLargestKeptBuffer) incoming_ = std::vector<char>();
  }
  if (incoming_.size() - filled_ < kReadBytes) incoming_.resize(2 * filled_ + kReadBytes);
  for (;;) {
    const int socket = socket_.get();
    Transferred done = receive_some(socket, std::span(incoming_).subspan(filled_));
    filled_ += done.bytes;
    if (done.arrived) arrived_files_.push_back(std::move(done.arrived));
    if (done.is_closed) return Progress::closed;
    if (done.bytes > 0) return Progress::done;
    if (!wait_until_ready(socket, Readiness::to_receive, deadline)) return Progress::timed_out;
  }
}

Channel::Progress Channel::receive(Clock::time_point deadline) {
  while (!next_frame())
    if (const Progress progress = read_more(deadline); progress != Progress::done) return progress;
  return Progress::done;
}

// Every blob brings a descriptor; one for each file is enough to keep.
std::shared_ptr<Descriptor> Channel::next_file() {
  const uint64_t identity =
      arrived_files_.empty() ? 0 : file_identity(arrived_files_.front().get());
  if (identity == 0) throw DecodeError("shared memory did not arrive");
  Descriptor arrived = std::move(arrived_files_.front());
  arrived_files_.pop_front();
  std::erase_if(open_files_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Descriptor> file = open_files_[identity].lock();
  if (!file) open_files_[identity] = file = std::make_shared<Descriptor>(std::move(arrived));
  return file;
}

Blob Channel::borrow(const LentBlob& lent) {
  constexpr size_t kMostMappings = 64;
  const std::shared_ptr<Descriptor> file = next_file();
  std::shared_ptr<Borrowed> borrowed;
  if (const auto known = std::ranges::find_if(
          mappings_, [&](const auto& one) { return one->file == file && one->lent == lent; });
      known != mappings_.end()) {
    borrowed = std::move(*known);
    mappings_.erase(known);
  }
  for (int attempt = 0; !borrowed || !borrowed->mapping; ++attempt) {
    if (attempt == 2) throw DecodeError("shared memory could not be mapped");
    if (attempt == 1) mappings_.clear();
    borrowed = std::make_shared<Borrowed>(
        Borrowed{file, lent,
                 Mapping::of_file(file->get(), lent.offset,
                                  lent.has_hashes ? size_with_hashes(lent.size) : lent.size,
                                  Protection::read)});
  }
  if (lent.is_reused) mappings_.push_front(borrowed);
  if (mappings_.size() > kMostMappings) mappings_.pop_back();
  char* bytes = borrowed->mapping.data();
  return {std::move(borrowed),
          {bytes, lent.size},
          {file->get(), lent.offset, lent.is_reused},
          lent.has_hashes ? hashes_behind(bytes, lent.size) : PageHashes()};
}

std::shared_ptr<const void>& Channel::received(uint32_t slot) {
  received_objects_.resize(kObjectSlots);
  if (slot >= kObjectSlots) throw DecodeError("no such object");
  return received_objects_[slot];
}

}  // namespace clshadow
