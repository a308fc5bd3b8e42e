#include "shadow/system/write_watch.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "shadow/system/descriptor.h"
#include "shadow/system/mapping.h"

namespace clshadow {
namespace {

// Debian 12's headers are older than UFFD_FEATURE_WP_ASYNC and the PAGEMAP_SCAN request.
constexpr uint64_t kWritesGoThrough = 1 << 15;
constexpr uint64_t kPageIsRegistered = 1;
constexpr uint64_t kPageIsWritten = 2;
constexpr uint64_t kPageIsShared = 4;
constexpr uint64_t kPageIsPresent = 8;
struct PageRun {
  uint64_t start, end, kinds;
};
struct PageScan {
  uint64_t size, flags, start, end, walk_end, runs, most_runs, most_pages, inverted, all_of, any_of,
      reported;
};

uffdio_range pages_under(std::string_view bytes) {
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  const uint64_t start = address / page_size() * page_size();
  return {start, round_up(address + bytes.size(), page_size()) - start};
}

// The parts whose pages are of all the kinds in `are`, and of none in `are_not`.
ByteSet parts_where(std::string_view memory, uint64_t are, uint64_t are_not) {
  const uffdio_range pages = pages_under(memory);
  std::vector<PageRun> runs(memory.size() / (32 * page_size()) + 1);
  PageScan scan{.size = sizeof scan,
                .start = pages.start,
                .end = pages.start + pages.len,
                .runs = reinterpret_cast<uintptr_t>(runs.data()),
                .most_runs = runs.size(),
                .inverted = are_not,
                .all_of = are | are_not};
  const Descriptor pagemap(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  const int count = ioctl(pagemap.get(), _IOWR('f', 16, PageScan), &scan);
  const auto first = reinterpret_cast<uintptr_t>(memory.data());
  ByteSet parts;
  for (const PageRun& run : std::span(runs).first(static_cast<size_t>(std::max(count, 0))))
    parts.append({std::max<uint64_t>(run.start, first) - first,
                  std::min<uint64_t>(run.end - first, memory.size())});
  return parts;
}

Descriptor open_watch(std::string_view memory) {
  // A filter of system calls may end the process for this one.
  if (prctl(PR_GET_SECCOMP) != 0) return {};
  // Memory that is shared, or of a file, can be written through another mapping.
  if (parts_where(memory, 0, kPageIsShared).size() != memory.size()) return {};
  Descriptor watch(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY)));
  uffdio_api api{.api = UFFD_API, .features = kWritesGoThrough};
  uffdio_register range{.range = pages_under(memory), .mode = UFFDIO_REGISTER_MODE_WP};
  if (ioctl(watch.get(), UFFDIO_API, &api) != 0 || ioctl(watch.get(), UFFDIO_REGISTER, &range) != 0)
    return {};
  watch.guard();
  return watch;
}

}  // namespace

struct WriteWatch::Handle {
  Descriptor descriptor;
};

WriteWatch::WriteWatch(std::string_view memory)
    : memory_(memory), handle_(new Handle{open_watch(memory)}) {}

// Closing ends the watch. Unregistering could end one that the application has since put there.
WriteWatch::~WriteWatch() = default;

void WriteWatch::abandon() const { handle_->descriptor.abandon(); }

void WriteWatch::watch(std::string_view part) const {
  uffdio_writeprotect request{pages_under(part), UFFDIO_WRITEPROTECT_MODE_WP};
  ioctl(handle_->descriptor.get(), UFFDIO_WRITEPROTECT, &request);
}

// A page that has been given back to the system is not present, and now holds zeros.
ByteSet WriteWatch::untouched() const {
  if (!handle_->descriptor) return {};
  return parts_where(memory_, kPageIsRegistered | kPageIsPresent, kPageIsWritten);
}

}  // namespace clshadow
