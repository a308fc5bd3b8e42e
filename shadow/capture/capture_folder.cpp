#include "shadow/capture/capture_folder.h"

#include "shadow/capture/capture_file.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr std::string_view kCaptures = "captures";

std::string capture_name(const Capture& capture, std::string_view digest) {
  std::string kernel = capture.launch.kernel.substr(0, 80);
  for (char& c : kernel)
    if (!is_identifier_char(c)) c = '_';
  std::string number = cat(capture.launch.number);
  if (number.size() < 6) number.insert(0, 6 - number.size(), '0');
  return cat(capture.process.pid, '-', number, '-', kernel, '-', digest, kCaptureExtension);
}

}  // namespace

// Far from the limit, listing what others have written may take only a small part of the time.
void CaptureFolder::update_usage(uint64_t wanted) {
  constexpr int kOnePartIn = 20;
  std::error_code error;
  is_stale_ |= fs::last_write_time(out_ / kCaptures, error) != measured_;
  const auto start = std::chrono::steady_clock::now();
  if (!is_stale_ || (start < next_measure_ && used_ + wanted < limit_ / 2)) return;
  used_ = 0;
  for (const auto& entry : fs::directory_iterator(out_ / kCaptures, error))
    if (const uint64_t size = entry.file_size(error); !error) used_ += size;
  is_stale_ = false;
  next_measure_ = start + kOnePartIn * (std::chrono::steady_clock::now() - start);
}

SavedCapture CaptureFolder::save(const Capture& capture) {
  const fs::path folder = out_ / kCaptures;
  const auto failure = [&] {
    return SavedCapture{
        .problem = cat("cannot save a capture in ", folder.string(), ": ", write_error_text())};
  };
  std::string file;
  try {
    file = encode_capture(capture);
  } catch (const std::exception& error) {
    return {.problem = cat("cannot encode a capture of ", capture.launch.bytes(),
                           " bytes: ", error.what())};
  }
  make_private_folder(folder);
  const FolderLock lock(folder, FolderLock::Patience::waits);
  if (!lock) return failure();
  update_usage(file.size());
  if (used_ + file.size() > limit_)
    return {.problem = cat("a capture of ", file.size(),
                           " bytes is left out, because it would take ", folder.string(),
                           " past its limit of ", limit_, " bytes; raise `capture_limit`"),
            .excess = used_ + file.size() - limit_};
  const std::string name = capture_name(capture, std::string_view(file).substr(file.size() - 6));
  if (!write_file_atomically(folder / name, file)) return failure();
  used_ += file.size();
  std::error_code ignored;
  measured_ = fs::last_write_time(folder, ignored);
  return {.path = cat(kCaptures, '/', name), .bytes = file.size()};
}

void CaptureFolder::remove(const std::string& path) {
  std::error_code ignored;
  const bool is_current = fs::last_write_time(out_ / kCaptures, ignored) == measured_;
  const uint64_t size = fs::file_size(out_ / path, ignored);
  if (!fs::remove(out_ / path, ignored) || !is_current) return;
  used_ -= std::min(used_, size);
  measured_ = fs::last_write_time(out_ / kCaptures, ignored);
}

}  // namespace clshadow
