#include "shadow/execute/disposable_process.h"

#include <algorithm>
#include <cmath>

#include "shadow/model/text.h"
#include "shadow/system/work_clock.h"

namespace clshadow {
namespace {

Environment changed_environment(const Environment& changes) {
  Environment environment = current_environment();
  environment.erase("OPENCL_LAYERS");
  environment.erase("LD_PRELOAD");
  for (const auto& [name, value] : changes) {
    if (value.empty())
      environment.erase(name);
    else
      environment[name] = value;
  }
  return environment;
}

std::string cause_of_death(std::string cause, std::string_view log) {
  const auto lines = split(trim(log), '\n');
  if (!lines.empty()) cause += cat(" (", lines.back().substr(0, 200), ')');
  return cause;
}

}  // namespace

std::optional<std::string> DisposableProcess::start(Component program, const Environment& changes,
                                                    const OpenDevice& request) {
  const auto path = locate(program);
  if (!path) return cat(file_name(program), " is missing; install clshadow again");
  auto [ours, theirs] = socket_pair();
  if (!ours || !log_.open()) return error_text();
  process_ = ChildProcess(
      {{path->string()}, changed_environment(changes), {-1, -1, log_.descriptor(), theirs.get()}});
  if (!process_) return cat("cannot start ", path->string(), ": ", error_text());
  channel_ = std::make_unique<Channel>(std::move(ours));
  channel_->post(request);
  return std::nullopt;
}

void DisposableProcess::stop() {
  process_.stop();
  channel_.reset();
}

Outcome DisposableProcess::bury(Channel::Progress progress, Seconds limit) {
  const ChildProcess::End end = process_.stop();
  stop();
  was_killed_ = progress != Channel::Progress::timed_out && end.was_killed;
  if (progress == Channel::Progress::timed_out)
    return {.status = Outcome::Status::timed_out,
            .detail = cat("no answer in ", std::round(limit.count() * 10) / 10, " s")};
  return {.status = Outcome::Status::crashed, .detail = cause_of_death(end.cause, take_log())};
}

Channel::Progress DisposableProcess::await_message(Seconds limit) {
  constexpr Seconds kGlance{0.25};
  // Where the process never gets a core, the wait must still end.
  constexpr double kMostSlowdown = 10;
  const Seconds first = std::min(limit, kGlance);
  Channel::Progress progress = channel_->receive(from_now(first));
  WorkClock clock(process_.pid());
  for (const auto end = from_now(limit * kMostSlowdown); progress == Channel::Progress::timed_out &&
                                                         first + clock.read() < limit &&
                                                         Clock::now() < end;)
    progress = channel_->receive(from_now(first));
  return progress;
}

}  // namespace clshadow
