#include "layer/record/capture_writer.h"

#include "layer/record/message.h"
#include "shadow/model/addresses.h"
#include "shadow/model/text.h"
#include "shadow/report/process_results.h"
#include "shadow/report/text_view.h"
#include "shadow/system/this_process.h"

namespace clshadow {

CaptureWriter::CaptureWriter(const LoadedSettings& loaded)
    : settings_(loaded.settings),
      summary_{.origin = {this_process(program_name())},
               .mode = std::string(mode_name(Mode::capture))} {
  for (const std::string& error : loaded.errors)
    note(error,
         cat(error, error.ends_with('?') ? "" : ".", " Nothing is saved until it is mended"));
  for (const std::string& warning : loaded.warnings)
    print_message(printable(cat("warning: ", warning, " It is ignored")));
  if (settings_.out.empty()) {
    note("folder", "capture mode needs a folder; set CLSHADOW_OUT");
    return;
  }
  // The application may move to another folder.
  const fs::path out = fs::absolute(path_of(settings_.out));
  std::error_code ignored;
  fs::create_directories(out, ignored);
  folder_.emplace(out, settings_.capture_limit);
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  results_ = out / path_of(results_name(summary_.origin.process, static_cast<uint64_t>(now)));
  write_results();
}

void CaptureWriter::note(const std::string& topic, const std::string& text) {
  if (notes_.try_emplace(topic, Note{summary_.origin, text}).second)
    print_message(printable("error: " + text));
}

void CaptureWriter::post(Message message) {
  has_news_ = true;
  if (auto* begun = std::get_if<LaunchBegun>(&message)) begin(std::move(*begun));
  if (const auto* ended = std::get_if<LaunchEnded>(&message)) end(*ended);
  if (const auto* complaint = std::get_if<Complaint>(&message)) note("layer", complaint->text);
  if (const auto* skipped = std::get_if<SkippedLaunches>(&message))
    for (const auto& [kernel, reason, first, count] : skipped->kinds)
      add_unchecked(summary_.unchecked, {summary_.origin, false, kernel,
                                         std::string(skip_text(reason).name), first, count});
  if (!std::holds_alternative<Goodbye>(message)) return;
  const Summary summary = write_results();
  if (!settings_.quiet) print_message(summary_text(summary));
  ledger_.summarized = true;
  close();
}

void CaptureWriter::begin(LaunchBegun message) {
  Begun& begun = begun_[message.ticket] = {std::move(message.launch)};
  add_label(summary_.origin.primary, begun.launch.primary->label());
  if (!folder_ || launches_of_kernel_[begun.launch.kernel]++ >= kCarefulLaunches) return;
  begun.path = save(begun.launch, {.detail = "the application ended before the result came"}).path;
}

void CaptureWriter::end(const LaunchEnded& message) {
  const auto begun = begun_.extract(message.ticket);
  if (!begun) return;
  released_.push_back({message.ticket});
  const auto& [launch, stand_in] = begun.mapped();
  const Outcome& outcome = message.outcome;
  SavedCapture saved = message.withdrawn ? SavedCapture() : save(launch, outcome);
  if (folder_ && !stand_in.empty()) folder_->remove(stand_in);
  if (message.withdrawn) return;
  if (saved.excess > 0 && !stand_in.empty()) saved = save(launch, outcome);
  // To keep the last launches is to give up earlier ones for them, where that makes enough room.
  while (saved.excess > 0 && saved.excess <= kept_bytes_) {
    for (const uint64_t most = kept_bytes_ - saved.excess; kept_bytes_ > most;) drop_oldest();
    saved = save(launch, outcome);
  }
  ledger_.skip(saved.path.empty() ? Skip::capture_failed : Skip::captured);
  if (saved.path.empty()) {
    if (folder_) note("capture", saved.problem);
    return add_unchecked(summary_.unchecked,
                         {summary_.origin, false, launch.kernel,
                          std::string(skip_text(Skip::capture_failed).name), launch.number, 1});
  }
  ++summary_.captures;
  if (settings_.capture_last > 0) kept_bytes_ += kept_.emplace_back(std::move(saved)).bytes;
  if (kept_.size() > settings_.capture_last) drop_oldest();
}

SavedCapture CaptureWriter::save(const Launch& launch, const Outcome& outcome) {
  if (!folder_) return {};
  Capture capture{summary_.origin.process, launch, outcome};
  if (launch.has_addresses()) keep_allocations(capture, reachable_allocations(launch));
  return folder_->save(capture);
}

void CaptureWriter::drop_oldest() {
  if (folder_) folder_->remove(kept_.front().path);
  kept_bytes_ -= kept_.front().bytes;
  kept_.pop_front();
  --summary_.captures;
  --ledger_.skipped[static_cast<size_t>(Skip::captured)];
  ledger_.skip(Skip::not_selected);
}

Summary CaptureWriter::write_results() {
  has_news_ = false;
  Summary summary = with_counts(summary_, ledger_, Skip::unfinished);
  summary.captures += static_cast<uint64_t>(
      std::ranges::count_if(begun_, [](const auto& entry) { return !entry.second.path.empty(); }));
  if (results_.empty()) return summary;
  std::string text;
  for (const auto& [topic, one] : notes_) text += to_json_line(one) + '\n';
  for (const auto& [key, unchecked] : summary.unchecked) text += to_json_line(unchecked) + '\n';
  if (!write_file_atomically(results_, text + to_json_line(summary) + '\n'))
    note("results", cat("cannot write results to ", results_.parent_path().string(), ": ",
                        write_error_text()));
  return summary;
}

Destination::Exchange CaptureWriter::exchange() {
  if (has_news_) write_results();
  return {.released = std::exchange(released_, {})};
}

}  // namespace clshadow
