#include "layer/source_store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "shadow/capture/codec.h"
#include "shadow/capture/digest.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

// The format's version is in the folder's name.
constexpr std::string_view kStoreFolder = "sources-1";

void shrink_to(const fs::path& folder, uint64_t limit) {
  struct Entry {
    fs::file_time_type used;
    uint64_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code error;
  for (const auto& file : fs::directory_iterator(folder, error)) {
    const uint64_t size = file.file_size(error);
    if (error) continue;
    entries.push_back({file.last_write_time(error), size, file.path()});
    total += size;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (auto oldest = entries.begin(); total > limit; ++oldest) {
    fs::remove(oldest->path, error);
    total -= oldest->size;
  }
}

}  // namespace

void remember_source(std::string_view binary, const Program& program, uint64_t limit) {
  const std::string entry = encode(program);
  const auto folder = entry.size() <= limit ? cache_folder(kStoreFolder) : std::nullopt;
  if (!folder || !write_file_atomically(*folder / digest_of(binary), entry)) return;
  // Listing the folder costs more than an entry: once a process, then each 1/64 of the limit.
  static std::atomic<uint64_t> written = 0;
  const uint64_t earlier = written.fetch_add(entry.size());
  const uint64_t step = limit / 64 + 1;
  if (earlier == 0 || earlier / step != (earlier + entry.size()) / step) shrink_to(*folder, limit);
}

std::shared_ptr<const Program> recall_source(std::string_view binary) {
  const auto folder = cache_folder(kStoreFolder);
  if (!folder) return nullptr;
  const fs::path path = *folder / digest_of(binary);
  const auto entry = read_file(path);
  if (!entry) return nullptr;
  try {
    const auto stored = decode<Program>(*entry);
    auto program = seal(stored);
    if (program->digest != stored.digest || program->units.empty()) return nullptr;
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return program;
  } catch (const DecodeError&) {
    return nullptr;
  }
}

}  // namespace clshadow
