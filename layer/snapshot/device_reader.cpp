#include "layer/snapshot/device_reader.h"

#include <algorithm>
#include <cstring>

namespace clshadow {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 20;
// One piece is copied out while the next arrives.
constexpr size_t kWindowBytes = 2 * kPieceBytes;

}  // namespace

DeviceReader::DeviceReader(cl_context context, cl_device_id device)
    : context_(context), queue_(driver.clCreateCommandQueue(context, device, 0, nullptr)) {}

DeviceReader::~DeviceReader() {
  if (!window_) return;
  driver.clEnqueueUnmapMemObject(queue_.get(), pinned_.get(), window_, 0, nullptr, nullptr);
  driver.clFlush(queue_.get());
}

bool DeviceReader::open_window() {
  if (!pinned_)
    pinned_ = MemoryHandle(
        driver.clCreateBuffer(context_, CL_MEM_ALLOC_HOST_PTR, kWindowBytes, nullptr, nullptr));
  if (pinned_ && !window_)
    window_ = static_cast<char*>(
        driver.clEnqueueMapBuffer(queue_.get(), pinned_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                  0, kWindowBytes, 0, nullptr, nullptr, nullptr));
  return window_ != nullptr;
}

bool DeviceReader::read_in_pieces(cl_mem buffer, std::span<char> into) {
  const auto size_at = [&](size_t offset) { return std::min(kPieceBytes, into.size() - offset); };
  const auto request = [&](size_t offset) {
    cl_event event = nullptr;
    if (offset < into.size())
      driver.clEnqueueReadBuffer(queue_.get(), buffer, CL_FALSE, offset, size_at(offset),
                                 window_ + offset % kWindowBytes, 0, nullptr, &event);
    driver.clFlush(queue_.get());
    return EventHandle(event);
  };
  EventHandle piece = request(0);
  for (size_t offset = 0; offset < into.size(); offset += kPieceBytes) {
    cl_event arrival = piece.get();
    if (!arrival || driver.clWaitForEvents(1, &arrival) != CL_SUCCESS) return false;
    piece = request(offset + kPieceBytes);
    std::memcpy(&into[offset], window_ + offset % kWindowBytes, size_at(offset));
  }
  return true;
}

bool DeviceReader::read(cl_mem buffer, std::span<char> into, Reading how) {
  if (!queue_) return false;
  if (how == Reading::unobtrusively && into.size() > kWindowBytes && open_window())
    return read_in_pieces(buffer, into);
  return driver.clEnqueueReadBuffer(queue_.get(), buffer, CL_TRUE, 0, into.size(), into.data(), 0,
                                    nullptr, nullptr) == CL_SUCCESS;
}

}  // namespace clshadow
