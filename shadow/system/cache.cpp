#include "shadow/system/cache.h"

#include <algorithm>
#include <vector>

namespace clshadow {
namespace {

struct CacheEntry {
  fs::path path;
  fs::file_time_type written = fs::file_time_type::min();
  uint64_t size = 0;
};

// Other processes add and remove files meanwhile, so errors are passed over.
std::vector<CacheEntry> cache_entries(const fs::path& folder, int depth) {
  std::vector<CacheEntry> entries;
  std::error_code stopped;
  for (fs::recursive_directory_iterator at(folder, stopped); !stopped && at != end(at);
       at.increment(stopped)) {
    std::error_code error;
    const bool is_folder = at->is_directory(error);
    if (at.depth() + 1 == depth || (at.depth() + 1 < depth && !is_folder))
      entries.push_back({at->path()});
    const uint64_t size = is_folder ? 0 : at->file_size(error);
    if (is_folder || error) continue;
    entries.back().size += size;
    entries.back().written = std::max(entries.back().written, at->last_write_time(error));
  }
  return entries;
}

}  // namespace

std::optional<fs::path> cache_folder(std::string_view name) {
  for (const fs::path& root : cache_roots()) {
    make_private_folder(root.parent_path());
    if (make_private_folder(root) && make_private_folder(root / name)) return root / name;
  }
  return std::nullopt;
}

void shrink_cache(const fs::path& folder, uint64_t limit, int depth) {
  std::vector<CacheEntry> entries = cache_entries(folder, depth);
  std::ranges::sort(entries, std::greater(), &CacheEntry::written);
  uint64_t total = 0;
  std::error_code ignored;
  for (const CacheEntry& entry : entries) {
    total += entry.size;
    if (total > limit) fs::remove_all(entry.path, ignored);
  }
}

}  // namespace clshadow
