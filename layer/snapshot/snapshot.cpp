#include "layer/snapshot/snapshot.h"

#include <cstring>

#include "layer/objects/waiting.h"
#include "layer/quietly.h"
#include "layer/snapshot/changed_pages.h"
#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

// Up to here, the bus is done sooner than a copy on the device has started.
constexpr size_t kLargestReadInQueue = size_t{256} << 10;
// From these sizes on, it is quicker to hold the application than to copy the memory whole.
constexpr size_t kSmallestHeldOnCpu = size_t{32} << 20;
constexpr size_t kSmallestHeldOnGpu = size_t{512} << 20;
constexpr Seconds kPatience{2};
// What an application that launches as fast as it can loses on an H100 when our thread enqueues a
// read and waits for it, and when its own asks about a snapshot and releases its events.
constexpr Seconds kCostOfRoundTrip{70e-6};
constexpr Seconds kCostOfPolling{4e-6};
// The same for each byte of a bundle: launches need the bus too.
constexpr Seconds kCostOfBundledByte{0.5e-12};

}  // namespace

Snapshot::~Snapshot() {
  // The device may still write there.
  if (state_ == State::pending)
    new (std::nothrow) std::tuple(std::move(host_), std::move(slot_), std::move(owner_));
}

bool Snapshot::may_hold_application() const {
  return memory_.settings().mode != Mode::field && may_wait_for_device();
}

EventHandle Snapshot::read_to_host(const Region& region, const SnapshotPlace& place) {
  host_ = memory_.arena().allocate(source_.size);
  return enqueue_read(region, place, host_.bytes.data());
}

// A GPU's read to any other memory blocks the caller, even when asked not to.
char* Snapshot::take_pinned(const QueueFacts& queue) {
  if (queue.primary->is_cpu) return nullptr;
  if (source_.size < Arena::kSmallestShared)
    return (slot_ = link_->pinned_slot(source_.size)).get();
  host_ = link_->pinned_range(source_.size);
  return host_.range ? host_.bytes.data() : nullptr;
}

// A CPU device shares the buffer itself, and the host finds its changed pages.
EventHandle Snapshot::read_mapped(const Region& region, const SnapshotPlace& place) {
  if (!reach(place, kPatience)) return {};
  void* mapped =
      driver.clEnqueueMapBuffer(place.queue.handle, source_.memory, CL_TRUE, CL_MAP_READ,
                                source_.offset, source_.size, 0, nullptr, nullptr, nullptr);
  if (!mapped) return {};
  const std::string_view bytes(static_cast<const char*>(mapped), source_.size);
  const auto copy = [&](const ByteSet& parts, SharedRange& into) {
    for (const ByteRange& part : parts.ranges)
      copy_in_parallel(bytes.substr(part.start, part.size()), into.data() + part.start);
    return true;
  };
  quietly([&] {
    // An application that maps the buffer can hand it to a network card or another device.
    const auto hashes =
        memory_.known_hashes().of(bytes, region.storage.get(), region.storage->times_mapped());
    host_ = read_changed_pages(memory_.arena(), bytes.size(), hashes, HashedBy::host, nullptr, copy)
                .memory.value_or(HostMemory());
  });
  cl_event unmapped = nullptr;
  driver.clEnqueueUnmapMemObject(place.queue.handle, source_.memory, mapped, 0, nullptr, &unmapped);
  EventHandle event(unmapped);
  return host_.range ? std::move(event) : EventHandle();
}

// This needs no memory on the device or, for what the host cannot read, only for a moment.
EventHandle Snapshot::read_at_once(const Region& region, const SnapshotPlace& place,
                                   Seconds patience) {
  DeviceBytes bytes{source_.memory, source_.offset, source_.size};
  MemoryHandle copy;
  EventHandle copied;
  if (region.image || !region.host_can_read || !place.is_undisturbed) {
    copy = MemoryHandle(driver.clCreateBuffer(place.queue.context, CL_MEM_READ_WRITE, source_.size,
                                              nullptr, nullptr));
    if (copy) copied = enqueue_copy(region, place, copy.get());
    if (!copied) return {};
    bytes = {copy.get(), 0, source_.size};
  }
  cl_event raw = copied.get();
  EventHandle reached = reach(raw ? SnapshotPlace{place.queue, {&raw, 1}} : place, patience);
  if (!reached) return {};
  std::optional<HostMemory> read = link_->read(bytes, by_hashes_).memory;
  if (!read) return {};
  host_ = std::move(*read);
  return reached;
}

EventHandle Snapshot::stage(const Region& region, const SnapshotPlace& place) {
  StagingBuffer buffer = link_->staging().take(source_.size);
  EventHandle copied =
      buffer.memory ? enqueue_copy(region, place, buffer.memory.get()) : EventHandle();
  if (!copied) return {};
  staged_ = std::move(buffer);
  hidden_cost_ += link_->copy_time(source_.size);
  // The read costs the application less if its own thread enqueues it.
  if (by_hashes_ || !may_wait_for_device()) return copied;
  quietly([&] {
    const auto fetch = std::make_shared<EventHandle>();
    if (char* pinned = take_pinned(place.queue))
      *fetch = link_->fetch({staged_.memory.get(), 0, source_.size}, copied.get(), pinned);
    if (!*fetch) return;
    event_ = fetch;
    is_fetched_ = true;
    is_quick_to_poll_ = memory_.settings().mode == Mode::field;
  });
  if (!is_fetched_) slot_ = nullptr;
  return copied;
}

EventHandle Snapshot::take_from_cpu(const Region& region, const SnapshotPlace& place) {
  if (!region.host_can_read) {
    link_ = memory_.link_to(place.queue);
    return stage(region, place);
  }
  EventHandle event;
  if (source_.size >= kSmallestHeldOnCpu && !region.image && place.is_undisturbed &&
      may_hold_application())
    event = read_mapped(region, place);
  return event ? std::move(event) : read_to_host(region, place);
}

EventHandle Snapshot::take_from_gpu(const Region& region, const SnapshotPlace& place) {
  link_ = memory_.link_to(place.queue);
  by_hashes_ = link_->is_worth_hashing(source_.size);
  hidden_cost_ = kCostOfPolling;
  EventHandle event;
  // A read in the application's queue waits for the bus behind our large ones, so field mode has
  // none.
  if (source_.size <= kLargestReadInQueue && region.host_can_read && may_hold_application())
    if (char* pinned = take_pinned(place.queue)) event = enqueue_read(region, place, pinned);
  is_quick_to_poll_ = static_cast<bool>(event);
  if (event) return event;
  slot_ = nullptr;
  if (source_.size >= kSmallestHeldOnGpu && may_hold_application())
    event = read_at_once(region, place, kPatience);
  if (!event) event = stage(region, place);
  if (!event && may_hold_application())
    event = read_at_once(region, place, memory_.settings().timeout);
  return event;
}

SharedEvent Snapshot::enqueue(const Region& region, const SnapshotPlace& place) {
  const bool is_cpu = place.queue.primary->is_cpu;
  if (source_.pointer && !is_cpu && !may_wait_for_device()) return nullptr;
  const auto event = std::make_shared<EventHandle>();
  *event = source_.pointer ? read_to_host(region, place)
           : is_cpu        ? take_from_cpu(region, place)
                           : take_from_gpu(region, place);
  if (!*event) return nullptr;
  state_ = State::pending;
  owner_ = region.owner;
  if (!event_) event_ = event;
  return event;
}

SharedEvent Snapshot::enqueue_into(std::shared_ptr<Bundle> bundle, const Region& region,
                                   const SnapshotPlace& place, bool is_observed) {
  const std::optional<Bundle::Copy> copy = bundle->add(region, place);
  if (!copy) return nullptr;
  // A command of the application's may cancel this copy and no later one.
  if (is_observed) event_ = copy->event;
  state_ = State::pending;
  is_quick_to_poll_ = bundle->is_quick_to_poll();
  hidden_cost_ = memory_.link_to(place.queue)->copy_time(source_.size) +
                 static_cast<double>(source_.size) * kCostOfBundledByte +
                 (copy->start == 0 ? kCostOfRoundTrip : Seconds());
  bundle_ = std::move(bundle);
  start_in_bundle_ = copy->start;
  return copy->event;
}

Snapshot::State Snapshot::finish() {
  if (bundle_) {
    const State state = bundle_->poll();
    command_status_ = bundle_->command_status();
    if (state == State::ready) host_ = bundle_->part(start_in_bundle_, source_.size);
    return state;
  }
  if (slot_) {
    host_ = HostMemory::on_heap(source_.size);
    std::memcpy(host_.bytes.data(), slot_.get(), source_.size);
  }
  if (!staged_.memory) return State::ready;
  if (!is_fetched_) {
    DeviceLink::Read read = link_->read({staged_.memory.get(), 0, source_.size}, by_hashes_);
    hidden_cost_ += static_cast<double>(read.round_trips) * kCostOfRoundTrip;
    if (by_hashes_) hidden_cost_ += link_->copy_time(source_.size) / 2;
    if (!read.memory) return State::failed;
    host_ = std::move(*read.memory);
  }
  link_->staging().take_back(std::move(staged_));
  return State::ready;
}

Snapshot::State Snapshot::poll() {
  if (state_ != State::pending) return state_;
  const cl_int status = command_status_ = event_ ? execution_status(event_->get()) : CL_COMPLETE;
  if (status == CL_QUEUED && is_fetched_) link_->flush_fetches();
  if (status > CL_COMPLETE) return state_;
  event_ = nullptr;
  state_ = State::failed;
  if (status == CL_COMPLETE) quietly([&] { state_ = finish(); });
  if (state_ == State::pending) return state_;
  slot_ = nullptr;
  staged_ = {};
  bundle_ = nullptr;
  link_ = nullptr;
  owner_ = nullptr;
  return state_;
}

}  // namespace clshadow
