#include "shadow/system/parallel.h"

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

#include "shadow/system/this_process.h"

namespace clshadow {
namespace {

constexpr size_t kPagesAtOnce = 8;

struct Tasks {
  const size_t count;
  const std::function<void(size_t)>& work;
  std::atomic<size_t> next = 0;
  // The pool's lock guards these two.
  size_t helpers = 0;
  std::exception_ptr failure;
};

// Starting a thread takes as long as copying half a megabyte, so they are kept.
class Pool {
 public:
  const uint32_t process = process_id();

  void run(Tasks& tasks, unsigned most_helpers) {
    std::unique_lock lock(mutex_);
    open_.push_back(&tasks);
    const size_t wanted = std::min<size_t>(tasks.count - 1, most_helpers);
    while (threads_ < wanted && start_thread()) ++threads_;
    if (wanted >= threads_) opened_.notify_all();
    for (size_t i = 0; wanted < threads_ && i < wanted; ++i) opened_.notify_one();
    work_on(tasks, lock);
    left_.wait(lock, [&] { return tasks.helpers == 0; });
    if (tasks.failure) std::rethrow_exception(tasks.failure);
  }

 private:
  void work_on(Tasks& tasks, std::unique_lock<std::mutex>& lock) {
    std::exception_ptr failure;
    lock.unlock();
    try {
      for (size_t task = tasks.next++; task < tasks.count; task = tasks.next++) tasks.work(task);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) tasks.failure = failure;
    std::erase(open_, &tasks);
  }

  void help() {
    std::unique_lock lock(mutex_);
    while (opened_.wait_for(lock, std::chrono::seconds(1), [&] { return !open_.empty(); })) {
      Tasks& tasks = *open_.front();
      ++tasks.helpers;
      work_on(tasks, lock);
      if (--tasks.helpers == 0) left_.notify_all();
    }
    --threads_;
  }

  bool start_thread() {
    return start_quiet_thread("clshadow-copy", [this] { help(); });
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Tasks*> open_;
  size_t threads_ = 0;
};

// Never destroyed, since its threads may outlast the exit handlers. A forked child has none of
// them.
Pool& pool() {
  static std::atomic<Pool*> current = nullptr;
  Pool* known = current;
  if (!known || known->process != process_id()) current = known = new Pool;
  return *known;
}

std::atomic<unsigned>& most_threads() {
  static std::atomic<unsigned> threads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return threads;
}

}  // namespace

void in_parallel(size_t count, const std::function<void(size_t)>& work) {
  if (count < 2 || most_threads() < 2) {
    for (size_t task = 0; task < count; ++task) work(task);
    return;
  }
  Tasks tasks{count, work};
  pool().run(tasks, most_threads() - 1);
}

void limit_parallel_work(unsigned threads) {
  most_threads() = std::min(most_threads().load(), threads);
}

void for_each_page(std::span<const uint32_t> pages, const std::function<void(uint32_t)>& work) {
  in_parallel((pages.size() + kPagesAtOnce - 1) / kPagesAtOnce, [&](size_t task) {
    for (size_t i = task * kPagesAtOnce; i < std::min(pages.size(), (task + 1) * kPagesAtOnce); ++i)
      work(pages[i]);
  });
}

void copy_in_parallel(std::string_view bytes, char* into) {
  in_pieces(bytes.size(), kPageBytes,
            [&](size_t from, size_t to) { return bytes.copy(into + from, to - from, from); });
}

void copy_pages(std::string_view bytes, std::span<const uint32_t> pages, char* into) {
  for_each_page(pages, [&](uint32_t page) {
    bytes.copy(into + page * kPageBytes, kPageBytes, page * kPageBytes);
  });
}

void copy_onto_zeros(std::string_view bytes, PageHashes hashes, char* into) {
  if (hashes.empty()) return copy_in_parallel(bytes, into);
  copy_pages(bytes, differing_pages(hashes, {}), into);
}

std::vector<PageHash> hashes_of(std::string_view bytes) {
  std::vector<PageHash> hashes(page_count(bytes.size()));
  in_pieces(bytes.size(), kPageBytes, [&](size_t from, size_t to) {
    for (size_t page = from / kPageBytes; page < page_count(to); ++page)
      hashes[page] = hash_of_page(page_of(bytes, page));
    return 0;
  });
  return hashes;
}

bool equal_in_parallel(std::string_view a, std::string_view b) {
  // Buffers that differ mostly do so at once.
  constexpr size_t kStart = 4096;
  if (a.size() != b.size() || a.substr(0, kStart) != b.substr(0, kStart)) return false;
  if (a.size() <= kStart) return true;
  std::atomic<bool> differ = false;
  in_pieces(a.size(), kPageBytes, [&](size_t from, size_t to) {
    if (!differ && a.substr(from, to - from) != b.substr(from, to - from)) differ = true;
    return 0;
  });
  return !differ;
}

bool same_bytes(const Blob& a, const Blob& b) {
  const bool is_quick = a.data() == b.data() || (!a.hashes().empty() && !b.hashes().empty());
  return is_quick ? a == b : equal_in_parallel(a.view(), b.view());
}

}  // namespace clshadow
