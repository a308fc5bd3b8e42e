#include "layer/snapshot/bundle.h"

#include "layer/quietly.h"

namespace clshadow {

Bundle::Bundle(std::shared_ptr<DeviceLink> link, cl_command_queue queue, size_t capacity)
    : link_(std::move(link)),
      queue_(queue),
      capacity_(capacity),
      staged_(link_->staging().take(capacity)) {
  if (!staged_.memory) return;
  host_ = link_->pinned_range(capacity);
  is_pinned_ = host_.range != nullptr;
  is_open_ = true;
}

Bundle::~Bundle() {
  // The device may still write there.
  if (stage_ == Stage::reading) new (std::nothrow) HostMemory(std::move(host_));
}

bool Bundle::has_room(cl_command_queue queue, size_t extent) const {
  const std::lock_guard lock(mutex_);
  return is_open_ && queue == queue_ && used_ + extent <= capacity_;
}

// The driver is not called under the lock, since it may call the application's callbacks.
std::optional<Bundle::Copy> Bundle::add(const Region& region, const SnapshotPlace& place) {
  const size_t extent = extent_of(region.source.size);
  const auto event = std::make_shared<EventHandle>();
  SharedEvent earlier;
  std::unique_lock lock(mutex_);
  if (!is_open_ || used_ + extent > capacity_) return std::nullopt;
  const size_t start = std::exchange(used_, used_ + extent);
  ++adders_;
  lock.unlock();
  *event = enqueue_copy(region, place, staged_.memory.get(), start);
  lock.lock();
  --adders_;
  last_added_ = Clock::now();
  if (!*event) return std::nullopt;
  earlier = std::exchange(last_copy_, event);
  return Copy{start, event};
}

bool Bundle::close_if_idle() {
  constexpr Seconds kIdle{250e-6};
  const std::lock_guard lock(mutex_);
  is_open_ = adders_ > 0 || since(last_added_) < kIdle;
  return !is_open_;
}

Bundle::Stage Bundle::start_reading() {
  const DeviceBytes bytes{staged_.memory.get(), 0, used_};
  if (is_pinned_) {
    read_ = link_->fetch(bytes, nullptr, host_.bytes.data());
    link_->flush_fetches();
    return read_ ? Stage::reading : Stage::failed;
  }
  // This leaves a pinned range for the next bundle.
  quietly([&] { host_ = link_->read(bytes, false, capacity_).memory.value_or(HostMemory()); });
  return host_.bytes.empty() ? Stage::failed : Stage::ready;
}

CopyState Bundle::poll() {
  if (stage_ == Stage::filling) {
    if (close_if_idle()) stage_ = last_copy_ ? Stage::copying : Stage::failed;
  } else if (stage_ < Stage::ready) {
    const cl_int status = command_status_ =
        execution_status(stage_ == Stage::copying ? last_copy_->get() : read_.get());
    if (status < CL_COMPLETE) stage_ = Stage::failed;
    if (status == CL_COMPLETE) stage_ = stage_ == Stage::copying ? start_reading() : Stage::ready;
  }
  if (stage_ < Stage::ready) return CopyState::pending;
  if (stage_ == Stage::ready && link_)
    quietly([&] { link_->staging().take_back(std::move(staged_)); });
  staged_ = {};
  last_copy_ = nullptr;
  read_ = {};
  link_ = nullptr;
  return stage_ == Stage::ready ? CopyState::ready : CopyState::failed;
}

HostMemory Bundle::part(size_t start, size_t size) const {
  const std::span<char> bytes = host_.bytes.subspan(start, size);
  if (size >= Arena::kSmallestShared) return {bytes, host_.range, host_.heap};
  HostMemory small = HostMemory::on_heap(size);
  std::ranges::copy(bytes, small.bytes.begin());
  return small;
}

}  // namespace clshadow
