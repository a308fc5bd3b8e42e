#include "shadow/capture/capture_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "shadow/capture/digest.h"
#include "shadow/model/text.h"
#include "shadow/system/descriptor.h"

namespace clshadow {
namespace {

constexpr std::string_view kMagic = "CLSHADOW";
constexpr uint32_t kCaptureVersion = 1;
constexpr size_t kDigestBytes = 32;
constexpr size_t kCaptureHeaderBytes = kMagic.size() + sizeof(uint32_t) + sizeof(uint64_t);

constexpr const char* kNotACapture = "it is not a clshadow capture";

// Spares reading gigabytes of some other file.
bool has_other_magic(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string start(kMagic.size(), '\0');
  return pread(file.get(), start.data(), start.size(), 0) > 0 && start != kMagic;
}

std::string over_limit(uint64_t limit) {
  return cat("it is larger than the limit of ", limit, " bytes; raise `capture_size_limit`");
}

}  // namespace

std::string encode_capture(const Capture& capture) {
  const std::string plain = encode(capture);
  std::string file(kMagic);
  Writer{file}(kCaptureVersion, uint64_t{plain.size()});
  file.resize(kCaptureHeaderBytes + ZSTD_compressBound(plain.size()));
  const size_t packed = ZSTD_compress(&file[kCaptureHeaderBytes], file.size() - kCaptureHeaderBytes,
                                      plain.data(), plain.size(), 1);
  if (ZSTD_isError(packed)) throw std::runtime_error(ZSTD_getErrorName(packed));
  file.resize(kCaptureHeaderBytes + packed);
  file += digest_of(file);
  return file;
}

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
  if (ZSTD_getFrameContentSize(packed.data(), packed.size()) != plain_size)
    throw DecodeError("its stated size is wrong");
  std::string plain(plain_size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != plain_size)
    throw DecodeError("it does not decompress");
  auto capture = decode<Capture>(plain);
  if (const auto fault = inconsistency(capture)) throw DecodeError(*fault);
  // Builds are cached by digest, so a file's word for it is not enough.
  capture.launch.program = seal(*capture.launch.program);
  return capture;
}

Capture read_capture(const fs::path& path, uint64_t limit) {
  if (has_other_magic(path)) throw DecodeError(kNotACapture);
  const auto file = read_file(path, limit + limit / 128 + 1024);
  if (!file) throw DecodeError(errno == EFBIG ? over_limit(limit) : error_text());
  return decode_capture(*file, limit);
}

}  // namespace clshadow
