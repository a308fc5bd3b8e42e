#include "shadow/capture/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "shadow/capture/codec.h"

namespace clshadow {

std::string digest_of(std::string_view bytes) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
  std::string digits;
  for (const unsigned char byte : hash.digest) {
    digits += "0123456789abcdef"[byte >> 4];
    digits += "0123456789abcdef"[byte & 15];
  }
  return digits;
}

Digest short_digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

uint64_t hash_of(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::shared_ptr<const Program> seal(Program program) {
  program.digest.clear();
  program.digest = digest_of(encode(program));
  return std::make_shared<const Program>(std::move(program));
}

}  // namespace clshadow
