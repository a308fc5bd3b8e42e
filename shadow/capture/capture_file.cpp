#include "shadow/capture/capture_file.h"

#ifndef CLSHADOW_RECORDS_ONLY
#include <zstd.h>
#endif

#include "shadow/capture/digest.h"
#include "shadow/capture/tagged.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr std::string_view kMagic = "CLSHADOW";
constexpr uint32_t kCaptureVersion = 2;
constexpr size_t kDigestBytes = 32;
constexpr size_t kCaptureHeaderBytes = kMagic.size() + sizeof(uint32_t) + sizeof(uint64_t);

#ifdef CLSHADOW_RECORDS_ONLY
std::optional<std::string> compressed(const std::string& /*plain*/) { return std::nullopt; }
#else
// A body that is as long as it says is not compressed.
std::optional<std::string> compressed(const std::string& plain) {
  std::string packed(plain.size() - 1, '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
  if (ZSTD_isError(size)) return std::nullopt;
  packed.resize(size);
  return packed;
}
#endif

}  // namespace

std::string encode_capture(const Capture& capture) {
  const std::string plain = encode_tagged(capture);
  std::string file(kMagic);
  Writer{file}(kCaptureVersion, uint64_t{plain.size()});
  const std::optional<std::string> packed = compressed(plain);
  const std::string& body = packed ? *packed : plain;
  file.reserve(kCaptureHeaderBytes + body.size() + kDigestBytes);
  file += body;
  file += digest_of(file);
  return file;
}

#ifndef CLSHADOW_RECORDS_ONLY
namespace {

constexpr const char* kNotACapture = "it is not a clshadow capture";

std::string over_limit(uint64_t limit) {
  return cat("it is larger than the limit of ", limit, " bytes; raise `capture_size_limit`");
}

std::string decompressed(std::string_view packed, uint64_t size) {
  if (ZSTD_getFrameContentSize(packed.data(), packed.size()) != size)
    throw DecodeError("its stated size is wrong");
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != size)
    throw DecodeError("it does not decompress");
  return plain;
}

}  // namespace

Capture decode_capture(std::string_view file, uint64_t limit) {
  if (!file.starts_with(kMagic)) throw DecodeError(kNotACapture);
  if (file.size() < kCaptureHeaderBytes + kDigestBytes) throw DecodeError("it is truncated");
  uint32_t version = 0;
  uint64_t plain_size = 0;
  Reader{file.substr(kMagic.size())}(version, plain_size);
  const std::string_view body = file.substr(0, file.size() - kDigestBytes);
  const bool is_intact = digest_of(body) == file.substr(body.size());
  if (version > kCaptureVersion)
    throw DecodeError(cat(is_intact ? "" : "it is damaged, or ", "its format version ", version,
                          " is newer than this clshadow's (", kCaptureVersion,
                          "); upgrade clshadow"));
  if (version == 0 || !is_intact)
    throw DecodeError("its checksum is wrong: the file is truncated or damaged");
  if (plain_size > limit) throw DecodeError(over_limit(limit));

  const std::string_view packed = body.substr(kCaptureHeaderBytes);
  Capture capture = version == 1 ? decode_format_1<Capture>(decompressed(packed, plain_size))
                    : packed.size() == plain_size
                        ? decode_tagged_capture(packed)
                        : decode_tagged_capture(decompressed(packed, plain_size));
  if (const auto fault = inconsistency(capture)) throw DecodeError(*fault);
  // Builds are cached by digest, so a file's word for it is not enough.
  capture.launch.program = seal(*capture.launch.program);
  return capture;
}

Capture read_capture(const fs::path& path, uint64_t limit) {
  // Spares reading gigabytes of some other file.
  if (const std::string start = read_start(path, kMagic.size()); !start.empty() && start != kMagic)
    throw DecodeError(kNotACapture);
  const auto file = read_file(path, limit + limit / 128 + 1024);
  if (!file) throw DecodeError(errno == EFBIG ? over_limit(limit) : error_text());
  return decode_capture(*file, limit);
}
#endif

}  // namespace clshadow
