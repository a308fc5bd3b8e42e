#include "layer/snapshot/arena.h"

#include <bit>

#include "layer/quietly.h"

namespace clshadow {
namespace {

// Sizes within an eighth of each other share ranges.
size_t size_class(size_t size) {
  return round_up(size, std::max(kPageBytes, std::bit_floor(size) / 8));
}

}  // namespace

HostMemory HostMemory::on_heap(size_t size) {
  const std::shared_ptr<void> heap(::operator new(size),
                                   [](void* used) { ::operator delete(used); });
  return {.bytes = {static_cast<char*>(heap.get()), size}, .heap = heap};
}

std::shared_ptr<SharedRange> Arena::lend(std::unique_ptr<SharedRange> range,
                                         std::unique_lock<std::mutex> held) {
  const auto take_back = [this, generation = generation_](SharedRange* used) {
    std::unique_ptr<SharedRange> owned(used);
    const std::lock_guard lock(mutex_);
    if (generation != generation_) mapped_ -= used->capacity();
    quietly([&] {
      (generation == generation_ ? idle_[used->capacity()] : expired_).push_front(std::move(owned));
    });
  };
  held.unlock();
  return {range.release(), take_back};
}

template <class Cost>
std::shared_ptr<SharedRange> Arena::take_idle(size_t size, Cost cost) {
  constexpr size_t kMostCandidates = 32;
  std::unique_lock lock(mutex_);
  const auto alike = idle_.find(size_class(size));
  if (alike == idle_.end()) return nullptr;
  Ranges& ranges = alike->second;
  auto best = ranges.end();
  size_t least = SIZE_MAX;
  size_t seen = 0;
  for (auto next = ranges.begin(); next != ranges.end() && least > 0 && seen++ < kMostCandidates;
       ++next) {
    const std::optional<size_t> price = cost(**next);
    if (!price || *price >= least) continue;
    least = *price;
    best = next;
  }
  if (best == ranges.end()) return nullptr;
  std::unique_ptr<SharedRange> range = std::move(*best);
  ranges.erase(best);
  if (ranges.empty()) idle_.erase(alike);
  return lend(std::move(range), std::move(lock));
}

std::shared_ptr<SharedRange> Arena::make_range(size_t size) {
  const size_t capacity = size_class(size);
  std::unique_lock lock(mutex_);
  Ranges unwanted = std::exchange(expired_, {});
  while (!idle_.empty() && mapped_ + capacity > limit_) {
    Ranges& smallest = idle_.begin()->second;
    mapped_ -= idle_.begin()->first;
    unwanted.splice(unwanted.end(), smallest, std::prev(smallest.end()));
    if (smallest.empty()) idle_.erase(idle_.begin());
  }
  if (!file_ || !file_->is_usable()) {
    file_ = std::make_shared<SparseMemory>();
    end_ = 0;
  }
  const auto file = file_;
  if (capacity >= kHugePageBytes) end_ = round_up(end_, kHugePageBytes);
  const uint64_t offset = std::exchange(end_, end_ + SharedRange::extent_of(capacity));
  lock.unlock();
  unwanted.clear();
  std::unique_ptr<SharedRange> range;
  if (!quietly([&] { range = std::make_unique<SharedRange>(file, offset, capacity); }))
    return nullptr;
  lock.lock();
  mapped_ += capacity;
  return lend(std::move(range), std::move(lock));
}

HostMemory Arena::allocate(size_t size, cl_context context) {
  if (size < kSmallestShared) return HostMemory::on_heap(size);
  auto range = take_idle(size, [&](const SharedRange& idle) {
    return context ? size - std::min(size, idle.bytes_pinned_in(context)) : 0;
  });
  if (!range) range = make_range(size);
  if (!range || !quietly([&] { range->prepare(size); })) return HostMemory::on_heap(size);
  return {{range->data(), size}, range};
}

std::optional<HostMemory> Arena::take_pinned(size_t size, cl_context context) {
  const auto range = take_idle(size, [&](const SharedRange& idle) {
    return idle.bytes_pinned_in(context) >= size ? std::optional<size_t>(0) : std::nullopt;
  });
  if (!range) return std::nullopt;
  range->prepare(size);
  return HostMemory{{range->data(), size}, range};
}

std::shared_ptr<SharedRange> Arena::take_closest(size_t size, PageHashes hashes,
                                                 cl_context context) {
  constexpr size_t kUnpinnedIsSlowerBy = 3;
  const auto range = take_idle(size, [&](const SharedRange& idle) {
    size_t cost = 0;
    for (const uint32_t page : idle.pages_to_write(size, hashes))
      cost += page * kPageBytes < idle.bytes_pinned_in(context) ? 1 : kUnpinnedIsSlowerBy;
    return cost;
  });
  return range ? range : make_range(size);
}

void Arena::publish(const std::shared_ptr<SharedRange>& range) {
  constexpr size_t kMostPublished = 64;
  const std::lock_guard lock(mutex_);
  std::erase_if(published_, [](const auto& one) { return one.expired(); });
  if (published_.size() == kMostPublished) published_.erase(published_.begin());
  published_.push_back(range);
}

std::shared_ptr<SharedRange> Arena::find(size_t size, PageHashes hashes) {
  // Letting go of a range takes the lock.
  std::unique_lock lock(mutex_);
  const auto candidates = published_;
  lock.unlock();
  for (const auto& candidate : candidates)
    if (auto range = candidate.lock(); range && range->holds(size, hashes)) return range;
  return nullptr;
}

void Arena::release_idle() {
  Ranges unwanted;
  const std::lock_guard lock(mutex_);
  unwanted.swap(expired_);
  for (auto& [capacity, ranges] : idle_) {
    mapped_ -= capacity * ranges.size();
    unwanted.splice(unwanted.end(), ranges);
  }
  idle_.clear();
  ++generation_;
}

void Arena::abandon() const {
  if (file_) file_->abandon();
}

}  // namespace clshadow
