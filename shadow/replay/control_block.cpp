#include "shadow/replay/control_block.h"

#include <algorithm>
#include <system_error>

namespace clshadow {
namespace {

constexpr size_t kLogOffset = sizeof(ControlHeader) + size_t{kMostSites} * sizeof(uint32_t);

// `ulimit -f` also applies to files in memory. A shorter log only means fewer groups in each run.
uint32_t records_that_fit(uint32_t wanted) {
  const uint64_t spare =
      std::max<uint64_t>(file_size_limit(), kLogOffset + sizeof(TraceRecord)) - kLogOffset;
  return static_cast<uint32_t>(std::min<uint64_t>(wanted, spare / sizeof(TraceRecord)));
}

}  // namespace

ControlBlock::ControlBlock(const Launch& launch, const ControlHeader& header, uint32_t records)
    : capacity_(records_that_fit(records)) {
  const size_t size = kLogOffset + size_t{capacity_} * sizeof(TraceRecord);
  file_ = memory_file("clshadow-control", size);
  if (file_) mapping_ = Mapping(size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get());
  if (!mapping_)
    throw std::system_error(errno, std::generic_category(), "shared memory for an experiment");
  auto* shared = new (mapping_.data()) ControlHeader(header);
  shared->capacity = capacity_;
  auto* sizes = reinterpret_cast<uint64_t*>(mapping_.data() + kLogOffset);
  for (size_t i = 0; i < std::min<size_t>(launch.arguments.size(), kMostArguments); ++i)
    *--sizes = launch.arguments[i].size;
}

Blob ControlBlock::blob() const {
  return {nullptr, {mapping_.data(), mapping_.size()}, {file_.get(), 0}};
}

uint32_t ControlBlock::mark(uint32_t site) const {
  return clshadow::load<uint32_t>(mapping_.data() + sizeof(ControlHeader) +
                                  size_t{site} * sizeof(uint32_t));
}

std::span<const TraceRecord> ControlBlock::trace() const {
  const uint32_t count = clshadow::load<ControlHeader>(mapping_.data()).count;
  return {reinterpret_cast<const TraceRecord*>(mapping_.data() + kLogOffset),
          std::min(count, capacity_)};
}

double ControlBlock::load() const { return static_cast<double>(trace().size()) / capacity_; }

bool ControlBlock::lost_records(const Range& range) const {
  const auto started = static_cast<uint64_t>(std::ranges::count(trace(), 0U, &TraceRecord::site));
  return load() < 1 && started < volume(range.global);
}

void restrict_to(const Box& box, ControlHeader& header, Range& range) {
  header.first_group = box.first;
  header.groups = range.groups();
  range.global = range_of(box, range).global;
}

}  // namespace clshadow
