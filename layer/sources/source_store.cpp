#include "layer/sources/source_store.h"

#include <atomic>

#include "shadow/capture/digest.h"
#include "shadow/capture/tagged.h"
#include "shadow/system/cache.h"

namespace clshadow {
namespace {

// The format's version is in the folder's name.
constexpr std::string_view kStoreFolder = "sources-2";
constexpr std::string_view kFirstStoreFolder = "sources-1";
constexpr size_t kDigestSize = 32;

// In either format an entry ends with a digest. In the first, that is the program's last field, and
// was empty when the digest was taken.
std::shared_ptr<const Program> read_entry(std::string_view store, const std::string& name) {
  const auto folder = cache_folder(store);
  const auto entry = folder ? read_file(*folder / name) : std::nullopt;
  if (!entry || entry->size() < kDigestSize + sizeof(uint64_t)) return nullptr;
  const bool is_first = store == kFirstStoreFolder;
  std::string body = entry->substr(0, entry->size() - kDigestSize);
  if (is_first) std::fill(body.end() - sizeof(uint64_t), body.end(), '\0');
  if (!entry->ends_with(digest_of(body))) return nullptr;
  std::error_code ignored;
  fs::last_write_time(*folder / name, fs::file_time_type::clock::now(), ignored);
  return seal(is_first ? decode_format_1<Program>(body) : decode_tagged_program(body));
}

}  // namespace

void remember_source(std::string_view binary, const Program& program, uint64_t limit) {
  std::string entry = encode_tagged(program);
  entry += digest_of(entry);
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
  try {
    const std::string name = digest_of(binary);
    for (const std::string_view store : {kStoreFolder, kFirstStoreFolder})
      if (auto program = read_entry(store, name); program && !program->units.empty())
        return program;
    return nullptr;
  } catch (const DecodeError&) {
    return nullptr;
  }
}

}  // namespace clshadow
