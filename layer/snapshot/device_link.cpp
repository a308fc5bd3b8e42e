#include "layer/snapshot/device_link.h"

#include "layer/snapshot/changed_pages.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// A CPU's device memory is the host's, which `memory_limit` bounds.
uint64_t staging_limit(const QueueFacts& queue, const Settings& settings) {
  if (queue.primary->is_cpu) return UINT64_MAX;
  const auto memory =
      query<cl_ulong>(driver.clGetDeviceInfo, queue.device, CL_DEVICE_GLOBAL_MEM_SIZE);
  return static_cast<uint64_t>(static_cast<double>(memory) * settings.device_budget);
}

}  // namespace

DeviceLink::DeviceLink(const QueueFacts& queue, LinkResources& resources)
    : resources_(resources),
      device_(queue.primary),
      staging_(queue.context, staging_limit(queue, resources.settings)),
      fetches_(driver.clCreateCommandQueue(queue.context, queue.device, 0, nullptr)),
      reader_(queue.context, queue.device, device_->is_cpu ? nullptr : &resources.pinned) {}

bool DeviceLink::is_worth_hashing(size_t size) {
  // Building the kernel takes about as long as moving and comparing this much.
  constexpr uint64_t kLeastTotal = uint64_t{256} << 20;
  // In the field, each wait of ours costs the application more than the bytes of a small buffer.
  const size_t smallest = size_t{resources_.settings.mode == Mode::field ? 16U : 1U} << 20;
  return !device_->is_cpu && size >= smallest && !resources_.distrusts_hashes &&
         (resources_.bytes_taken += size) >= kLeastTotal;
}

std::shared_ptr<char> DeviceLink::pinned_slot(size_t size) {
  std::call_once(slots_made_, [&] {
    slots_.emplace(std::make_shared<PinnedMemory>(reader_.context(), reader_.queue(),
                                                  PinnedSlots::kBytes, resources_.pinned));
    has_slots_ = true;
  });
  return slots_->take(size);
}

HostMemory DeviceLink::pinned_range(size_t size) {
  return resources_.arena.take_pinned(size, reader_.context()).value_or(HostMemory());
}

EventHandle DeviceLink::fetch(const DeviceBytes& bytes, cl_event after, char* pinned) {
  cl_event event = nullptr;
  if (fetches_)
    driver.clEnqueueReadBuffer(fetches_.get(), bytes.buffer, CL_FALSE, bytes.start, bytes.size,
                               pinned, after ? 1 : 0, after ? &after : nullptr, &event);
  return EventHandle(event);
}

bool DeviceLink::read_parts(const DeviceBytes& bytes, const ByteSet& parts, SharedRange& into) {
  reader_.widen_window_for(parts.size());
  const uint64_t still_needed = (reader_.has_window() ? 0 : DeviceReader::kWindowBytes) +
                                (has_slots_ ? 0 : PinnedSlots::kBytes);
  if (!device_->is_cpu)
    into.pin(reader_.context(), resources_.pinned,
             std::min(still_needed, resources_.settings.pinned_limit / 2));
  return reader_.read(bytes, parts, into.data(), into.bytes_pinned_in(reader_.context()));
}

std::optional<HostMemory> DeviceLink::read_by_hashes(const DeviceBytes& bytes) {
  if (!hasher_) hasher_.emplace(reader_);
  PagesRead read;
  if (const std::vector<PageHash> hashes = hasher_->hash(bytes); !hashes.empty())
    read = read_changed_pages(
        resources_.arena, bytes.size, hashes, HashedBy::device, reader_.context(),
        [&](const ByteSet& parts, SharedRange& into) { return read_parts(bytes, parts, into); });
  if (read.hashes_were_wrong)
    hasher_->distrust(
        "gave a wrong answer after it had passed its test, so earlier snapshots may be wrong too");
  if (!hasher_->problem().empty() && !resources_.distrusts_hashes.exchange(true))
    resources_.complain(
        cat("on ", device_->label(), ", clshadow's own kernel for finding changed memory ",
            hasher_->problem(),
            ". That points to a fault of the driver. Buffers are now read whole, which is slower"));
  return read.memory;
}

DeviceLink::Read DeviceLink::read(const DeviceBytes& bytes, bool by_hashes, size_t room) {
  const std::lock_guard lock(mutex_);
  const uint64_t earlier_trips = reader_.round_trips();
  // A short copy shows mostly the time that it takes to start one.
  if (resources_.settings.mode == Mode::field && !device_->is_cpu &&
      bytes.size > std::max<uint64_t>(4 * largest_timed_copy_, 1 << 20)) {
    largest_timed_copy_ = bytes.size;
    copy_rate_ = reader_.measure_copy_rate(bytes).value_or(copy_rate_);
  }
  std::optional<HostMemory> memory = by_hashes ? read_by_hashes(bytes) : std::nullopt;
  if (!memory) {
    memory = resources_.arena.allocate(std::max<size_t>(bytes.size, room), reader_.context());
    const ByteSet all({0, bytes.size});
    if (!(memory->range ? read_parts(bytes, all, *memory->range)
                        : reader_.read(bytes, all, memory->bytes.data())))
      memory.reset();
  }
  return {std::move(memory), reader_.round_trips() - earlier_trips};
}

}  // namespace clshadow
