#include "layer/sources/source_store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>

#include "shadow/capture/codec.h"
#include "shadow/capture/digest.h"
#include "shadow/system/cache.h"

namespace clshadow {
namespace {

// The format's version is in the folder's name.
constexpr std::string_view kStoreFolder = "sources-1";

}  // namespace

void remember_source(std::string_view binary, const Program& program, uint64_t limit) {
  const std::string entry = encode(program);
  const auto folder = entry.size() <= limit ? cache_folder(kStoreFolder) : std::nullopt;
  if (!folder || !write_file_atomically(*folder / digest_of(binary), entry)) return;
  // Listing the folder costs more than an entry: once a process, then each 1/64 of the limit.
  static std::atomic<uint64_t> written = 0;
  const uint64_t earlier = written.fetch_add(entry.size());
  const uint64_t step = limit / 64 + 1;
  if (earlier == 0 || earlier / step != (earlier + entry.size()) / step)
    shrink_cache(*folder, limit, 1);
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
