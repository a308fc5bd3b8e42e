#include "shadow/capture/capture_file.h"
#include "shadow/capture/digest.h"
#include "shadow/capture/tagged.h"

// The checksum would stop nearly every input, so each is also tried with a right one, and as the
// bytes that come out of decompression.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace clshadow;
  constexpr uint64_t kLimit = 1 << 20;
  const std::string input(data, size);
  const std::string body = input.substr(0, size < 32 ? 0 : size - 32);
  for (const std::string& file : {input, body + digest_of(body)}) {
    try {
      decode_capture(file, kLimit);
    } catch (const DecodeError&) {
      continue;
    }
  }
  for (const auto read : {decode_format_1<Capture>, decode_tagged_capture}) {
    try {
      const Capture capture = read(input);
      if (!inconsistency(capture) &&
          encode(decode_capture(encode_capture(capture), kLimit).outcome) !=
              encode(capture.outcome))
        __builtin_trap();
    } catch (const DecodeError&) {
      continue;
    }
  }
  return 0;
}
