#include "shadow/system/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "shadow/system/environment.h"

namespace clshadow {
namespace {

bool make_private_folder(const fs::path& path) {
  mkdir(path.c_str(), 0700);
  struct stat facts {};
  return lstat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
         access(path.c_str(), W_OK) == 0;
}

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
  std::vector<fs::path> roots;
  if (const auto cache = variable("XDG_CACHE_HOME")) roots.push_back(fs::path(*cache) / "clshadow");
  if (const auto home = variable("HOME")) roots.push_back(fs::path(*home) / ".cache/clshadow");
  roots.push_back(fs::path(variable("TMPDIR").value_or("/tmp")) /
                  ("clshadow-" + std::to_string(geteuid())));
  for (const fs::path& root : roots) {
    mkdir(root.parent_path().c_str(), 0700);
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
