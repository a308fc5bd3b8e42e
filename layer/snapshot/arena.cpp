#include "layer/snapshot/arena.h"

#include <fcntl.h>
#include <unistd.h>

#include <bit>

#include "layer/quietly.h"

namespace clshadow {
namespace {

constexpr size_t kSmallestShared = size_t{48} << 10;

// Sizes within an eighth of each other share ranges.
size_t size_class(size_t size) {
  return round_up(size, std::max(page_size(), std::bit_floor(size) / 8));
}

}  // namespace

// Reserving the pages now turns a lack of memory into an error, not a later SIGBUS.
Arena::Range::Range(std::shared_ptr<Descriptor> shared_file, uint64_t start, size_t size)
    : file(std::move(shared_file)), offset(start) {
  if (!within_file_size_limit(offset + size) ||
      fallocate(file->get(), 0, static_cast<off_t>(offset), static_cast<off_t>(size)) != 0)
    return;
  mapping = Mapping(size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file->get(), offset);
  if (mapping) madvise(mapping.data(), size, MADV_DONTFORK);
}

Arena::Range::~Range() {
  if (mapping) madvise(mapping.data(), mapping.size(), MADV_REMOVE);
}

std::unique_ptr<Arena::Range> Arena::take_range(size_t size) {
  std::unique_lock lock(mutex_);
  if (const auto reusable = idle_.find(size); reusable != idle_.end())
    return std::move(idle_.extract(reusable).mapped());
  while (!idle_.empty() && mapped_ + size > limit_) mapped_ -= idle_.extract(idle_.begin()).key();
  if (!file_ || !*file_) {
    file_ = std::make_shared<Descriptor>(memory_file("clshadow-snapshots", 0));
    file_->guard();
    end_ = 0;
  }
  const auto file = file_;
  const uint64_t offset = std::exchange(end_, end_ + size);
  lock.unlock();
  auto range = std::make_unique<Range>(file, offset, size);
  if (!range->mapping) return nullptr;
  lock.lock();
  mapped_ += size;
  return range;
}

void Arena::take_back(Range* range) {
  std::unique_ptr<Range> owned(range);
  const std::lock_guard lock(mutex_);
  quietly([&] { idle_.emplace(range->mapping.size(), std::move(owned)); });
}

HostMemory Arena::allocate(size_t size) {
  if (auto range = size >= kSmallestShared ? take_range(size_class(size)) : nullptr) {
    HostMemory memory{{range->mapping.data(), size}, nullptr, range->file, range->offset};
    memory.owner =
        std::shared_ptr<Range>(range.release(), [this](Range* used) { take_back(used); });
    return memory;
  }
  const std::shared_ptr<void> heap(::operator new(size),
                                   [](void* used) { ::operator delete(used); });
  return {.bytes = {static_cast<char*>(heap.get()), size}, .owner = heap};
}

void Arena::release_idle() {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) mapped_ -= idle_.extract(idle_.begin()).key();
}

void Arena::abandon() const {
  if (file_ && *file_) close(file_->get());
}

}  // namespace clshadow
