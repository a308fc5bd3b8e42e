#include "layer/snapshot/device_reader.h"

#include <algorithm>
#include <bit>
#include <thread>

#include "shadow/system/parallel.h"

namespace clshadow {
namespace {

// One half of the window is copied out while the other arrives.
std::vector<ByteSet> in_halves(const ByteSet& parts, size_t half_bytes) {
  std::vector<ByteSet> halves;
  uint64_t room = 0;
  for (ByteRange rest : parts.ranges) {
    while (rest.size() > 0) {
      if (room == 0) {
        halves.emplace_back();
        room = half_bytes;
      }
      const uint64_t size = std::min(room, rest.size());
      halves.back().append({rest.start, rest.start + size});
      rest.start += size;
      room -= size;
    }
  }
  return halves;
}

}  // namespace

DeviceReader::DeviceReader(cl_context context, cl_device_id device, Quota* pinned)
    : context_(context),
      device_(device),
      pinned_(pinned),
      queue_(driver.clCreateCommandQueue(context, device, 0, nullptr)) {}

EventHandle DeviceReader::request(const DeviceBytes& from, const ByteSet& parts, char* into,
                                  bool is_packed) {
  cl_event last = nullptr;
  for (const ByteRange& part : parts.ranges) {
    if (driver.clEnqueueReadBuffer(queue(), from.buffer, CL_FALSE, from.start + part.start,
                                   part.size(), is_packed ? into : into + part.start, 0, nullptr,
                                   &part == &parts.ranges.back() ? &last : nullptr) != CL_SUCCESS)
      return {};
    if (is_packed) into += part.size();
  }
  driver.clFlush(queue());
  return EventHandle(last);
}

bool DeviceReader::await(const EventHandle& event, uint64_t bytes) {
  // A driver may spin while it waits, on a core that the shadow needs.
  constexpr double kFastestBus = 64e9;
  constexpr Seconds kOversleep{100e-6};
  std::this_thread::sleep_for(Seconds(static_cast<double>(bytes) / kFastestBus) - kOversleep);
  ++round_trips_;
  cl_event raw = event.get();
  if (raw && driver.clWaitForEvents(1, &raw) == CL_SUCCESS) return true;
  // The caller is about to let go of the memory.
  driver.clFinish(queue());
  return false;
}

// The pinned parts come behind the first two halves, which are copied out meanwhile.
bool DeviceReader::read_through_window(const DeviceBytes& from, const ByteSet& parts,
                                       const ByteSet& pinned, char* into) {
  const size_t half_bytes = window_->size() / 2;
  const std::vector<ByteSet> halves = in_halves(parts, half_bytes);
  const auto place_of = [&](size_t half) { return window_->data() + half % 2 * half_bytes; };
  std::array<EventHandle, 2> arrivals;
  const auto ask_for = [&](size_t half) {
    if (half < halves.size())
      arrivals.at(half % 2) = request(from, halves[half], place_of(half), true);
  };
  ask_for(0);
  ask_for(1);
  const EventHandle rest = pinned.empty() ? EventHandle() : request(from, pinned, into, false);
  for (size_t half = 0; half < halves.size(); ++half) {
    if (!await(arrivals.at(half % 2))) return false;
    const char* packed = place_of(half);
    for (const ByteRange& part : halves[half].ranges) {
      copy_in_parallel({packed, part.size()}, into + part.start);
      packed += part.size();
    }
    ask_for(half + 2);
  }
  return pinned.empty() || await(rest);
}

bool DeviceReader::read(const DeviceBytes& from, const ByteSet& parts, char* into,
                        size_t pinned_bytes) {
  if (!queue_) return false;
  const ByteSet unpinned = parts.within(ByteRange{pinned_bytes, UINT64_MAX});
  const bool wants_window = pinned_ && !unpinned.empty();
  if (wants_window && !window_)
    window_ = std::make_unique<PinnedMemory>(context_, queue(), kWindowBytes, *pinned_);
  if (!wants_window || !window_->data())
    return parts.empty() || await(request(from, parts, into, false), parts.size());
  return read_through_window(from, unpinned, parts.within(ByteRange{0, pinned_bytes}), into);
}

void DeviceReader::widen_window_for(uint64_t size) {
  constexpr uint64_t kWidest = uint64_t{64} << 20;
  if (!queue_ || !pinned_) return;
  const uint64_t wanted = std::bit_floor(std::min({size / 4, kWidest, pinned_->left() / 2}));
  if (wanted <= std::max(kWindowBytes, window_ ? window_->size() : 0)) return;
  auto wider = std::make_unique<PinnedMemory>(context_, queue(), wanted, *pinned_);
  if (wider->data()) window_ = std::move(wider);
}

std::optional<double> DeviceReader::measure_copy_rate(const DeviceBytes& from) const {
  constexpr uint64_t kMostBytes = 32 << 20;
  constexpr int kTries = 3;
  const uint64_t size = std::min(from.size, kMostBytes);
  const QueueHandle timed(
      driver.clCreateCommandQueue(context_, device_, CL_QUEUE_PROFILING_ENABLE, nullptr));
  const MemoryHandle copy(
      driver.clCreateBuffer(context_, CL_MEM_READ_WRITE, size, nullptr, nullptr));
  std::optional<double> best;
  for (int i = 0; timed && copy && i < kTries; ++i) {
    cl_event raw = nullptr;
    driver.clEnqueueCopyBuffer(timed.get(), from.buffer, copy.get(), from.start, 0, size, 0,
                               nullptr, &raw);
    const EventHandle event(raw);
    if (!event || driver.clFinish(timed.get()) != CL_SUCCESS) break;
    const auto start =
        query<cl_ulong>(driver.clGetEventProfilingInfo, raw, CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(driver.clGetEventProfilingInfo, raw, CL_PROFILING_COMMAND_END);
    if (end > start)
      best = std::max(best.value_or(0),
                      1e9 * static_cast<double>(size) / static_cast<double>(end - start));
  }
  return best;
}

}  // namespace clshadow
