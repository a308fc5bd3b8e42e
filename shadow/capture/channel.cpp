#include "shadow/capture/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "shadow/system/mapping.h"

namespace clshadow {
namespace {

constexpr size_t kHeaderBytes = sizeof(uint64_t) + 1;
constexpr uint32_t kObjectSlots = 512;
constexpr size_t kReadBytes = size_t{256} << 10;
constexpr size_t kLargestKeptBuffer = size_t{64} << 20;

// One send or receive, with room for one descriptor.
struct SocketTransfer {
  SocketTransfer(char* data, size_t size) : part{data, size} {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  void attach(int descriptor) {
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  }

  iovec part;
  msghdr header{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
};

// False once the deadline has passed. Short waits notice a descriptor that was closed under us.
bool wait_until_ready(int socket, short events, Clock::time_point deadline) {
  const double left = until(deadline).count();
  if (left <= 0) return false;
  pollfd watch{socket, events, 0};
  poll(&watch, 1, static_cast<int>(std::min(left, 1.0) * 1000) + 1);
  return true;
}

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
    SocketTransfer transfer(&outgoing_[sent_], end - sent_);
    if (attach)
      transfer.attach(attachments_.front().descriptor);
    else
      transfer.header.msg_controllen = 0;

    const int socket = socket_.get();
    const ssize_t count = sendmsg(socket, &transfer.header, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count > 0) {
      sent_ += static_cast<size_t>(count);
      if (attach) attachments_.pop_front();
    } else if (errno != EAGAIN && errno != EINTR && errno != ETOOMANYREFS) {
      return Progress::closed;
    } else if (!wait_until_ready(socket, POLLOUT, deadline)) {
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
    SocketTransfer transfer(&incoming_[filled_], incoming_.size() - filled_);
    const int socket = socket_.get();
    const ssize_t count = recvmsg(socket, &transfer.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (count > 0) {
      filled_ += static_cast<size_t>(count);
      if (cmsghdr* rights = CMSG_FIRSTHDR(&transfer.header))
        arrived_files_.emplace_back(load<int>(reinterpret_cast<const char*>(CMSG_DATA(rights))));
      return transfer.header.msg_flags & MSG_CTRUNC ? Progress::closed : Progress::done;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) return Progress::closed;
    if (!wait_until_ready(socket, POLLIN, deadline)) return Progress::timed_out;
  }
}

Channel::Progress Channel::receive(Clock::time_point deadline) {
  while (!next_frame())
    if (const Progress progress = read_more(deadline); progress != Progress::done) return progress;
  return Progress::done;
}

// Every blob brings a descriptor; one for each file is enough to keep.
std::shared_ptr<Descriptor> Channel::next_file() {
  struct stat facts {};
  if (arrived_files_.empty() || fstat(arrived_files_.front().get(), &facts) != 0)
    throw DecodeError("shared memory did not arrive");
  Descriptor arrived = std::move(arrived_files_.front());
  arrived_files_.pop_front();
  std::erase_if(open_files_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Descriptor> file = open_files_[facts.st_ino].lock();
  if (!file) open_files_[facts.st_ino] = file = std::make_shared<Descriptor>(std::move(arrived));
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
                 Mapping(lent.has_hashes ? size_with_hashes(lent.size) : lent.size, PROT_READ,
                         MAP_SHARED, file->get(), lent.offset)});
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
