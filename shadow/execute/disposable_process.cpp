#include "shadow/execute/disposable_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "shadow/model/text.h"
#include "shadow/system/mapping.h"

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

std::string cause_of_death(int status, std::string_view log) {
  std::string cause = WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status))
                                          : cat("exit status ", WEXITSTATUS(status));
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
  log_ = memory_file("clshadow-log", 0);
  if (!ours || !log_ || fcntl(log_.get(), F_SETFL, O_APPEND) != 0) return error_text();
  process_ = ChildProcess(
      {{path->string()}, changed_environment(changes), {-1, -1, log_.get(), theirs.get()}});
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
  const int status = process_.stop();
  stop();
  was_killed_ = progress != Channel::Progress::timed_out && WIFSIGNALED(status) &&
                (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM);
  if (progress == Channel::Progress::timed_out)
    return {.status = Outcome::Status::timed_out,
            .detail = cat("no answer in ", std::round(limit.count() * 10) / 10, " s")};
  return {.status = Outcome::Status::crashed, .detail = cause_of_death(status, take_log())};
}

std::string DisposableProcess::take_log() {
  constexpr off_t kLongestLog = 8 << 20;
  std::string text(
      static_cast<size_t>(std::clamp<off_t>(lseek(log_.get(), 0, SEEK_END), 0, kLongestLog)), '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), 0), 0)));
  if (ftruncate(log_.get(), 0) != 0) log_ = Descriptor();
  return text;
}

}  // namespace clshadow
