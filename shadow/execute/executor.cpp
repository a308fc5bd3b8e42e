#include "shadow/execute/executor.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "shadow/model/text.h"
#include "shadow/system/installation.h"
#include "shadow/system/mapping.h"

namespace clshadow {
namespace {

constexpr Seconds kStartLimit{20};
constexpr int kAttempts = 3;

Environment executor_environment(const Environment& changes) {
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

RunResult unpack(JobDone done, const Job& job) {
  for (size_t i = 0; i < done.memory.size(); ++i) {
    if (done.memory[i] == JobDone::Memory::as_expected)
      done.outcome.after.at(i) = job.expected.at(i);
    if (done.memory[i] == JobDone::Memory::unchanged)
      done.outcome.after.at(i) = job.launch.allocations.at(i).before;
  }
  // The kernel ran in the process that wrote this answer.
  if (inconsistency({{}, job.launch, done.outcome}) && done.outcome.completed())
    throw DecodeError("damaged answer");
  return {std::move(done.outcome), std::move(done.overruns), done.group_size_refused,
          Seconds(done.seconds)};
}

}  // namespace

bool Executor::start() {
  const auto fail = [&](std::string problem) {
    if (!opened_ || !opened_->device) opened_ = DeviceOpened{.problem = std::move(problem)};
    stop();
    return false;
  };
  const auto program = locate(Component::executor);
  if (!program) return fail("clshadow-executor is missing; install clshadow again");
  auto [ours, theirs] = socket_pair();
  log_ = memory_file("clshadow-log", 0);
  if (!ours || !log_ || fcntl(log_.get(), F_SETFL, O_APPEND) != 0) return fail(error_text());
  process_ = ChildProcess({{program->string()},
                           executor_environment(spec_.environment),
                           {-1, -1, log_.get(), theirs.get()}});
  if (!process_) return fail(cat("cannot start ", program->string(), ": ", error_text()));
  theirs = Descriptor();

  channel_ = std::make_unique<Channel>(std::move(ours));
  channel_->post(spec_.device);
  Channel::Progress progress = channel_->flush(from_now(kStartLimit));
  if (progress == Channel::Progress::done) progress = channel_->receive(from_now(kStartLimit));
  if (progress != Channel::Progress::done)
    return fail(cat(spec_.device.library, ' ', describe(bury(progress, kStartLimit).outcome)));
  auto answer = channel_->take<DeviceOpened>();
  if (!answer.device) return fail(answer.problem);
  if (!opened_ || !opened_->device) opened_ = std::move(answer);
  return true;
}

const DeviceOpened& Executor::opened() {
  if (!opened_)
    for (int i = 0; i < kAttempts && !start() && std::exchange(killed_from_outside_, false); ++i) {
    }
  return opened_.value();
}

const Device* Executor::device() {
  const std::optional<Device>& device = opened().device;
  return device ? &*device : nullptr;
}

std::string Executor::label() {
  const Device* facts = device();
  return cat(facts ? facts->label() : spec_.device.library, spec_.variant.empty() ? "" : " with ",
             spec_.variant);
}

void Executor::stop() {
  process_.stop();
  channel_.reset();
  jobs_run_ = 0;
}

std::string Executor::take_log() {
  constexpr off_t kLongestLog = 8 << 20;
  std::string text(
      static_cast<size_t>(std::clamp<off_t>(lseek(log_.get(), 0, SEEK_END), 0, kLongestLog)), '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), 0), 0)));
  if (ftruncate(log_.get(), 0) != 0) log_ = Descriptor();
  return text;
}

RunResult Executor::bury(Channel::Progress progress, Seconds limit) {
  const int status = process_.stop();
  stop();
  if (progress == Channel::Progress::timed_out)
    return {.outcome = {.status = Outcome::Status::timed_out,
                        .detail = cat("no answer in ", std::round(limit.count() * 10) / 10, " s")}};
  killed_from_outside_ =
      WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM);
  const std::string log = take_log();
  RunResult result{.outcome = {.status = Outcome::Status::crashed}};
  const size_t mark = log.find(kGuardMark);
  if (mark != std::string::npos && log.size() >= mark + kGuardMark.size() + sizeof(Overrun))
    result.overruns.push_back(load<Overrun>(&log[mark + kGuardMark.size()]));
  else
    result.outcome.detail = cause_of_death(status, log);
  return result;
}

RunResult Executor::attempt(const Job& job, Seconds limit) {
  killed_from_outside_ = false;
  if (!device() || (!channel_ && !start()))
    return {.outcome = {.status = Outcome::Status::unavailable, .detail = opened().problem}};
  // Keeps a talkative driver's log from growing without end.
  if (++jobs_run_ % 1024 == 0) take_log();
  channel_->post(job);
  Channel::Progress progress = channel_->flush(from_now(limit));
  try {
    while (progress == Channel::Progress::done) {
      progress = channel_->receive(from_now(limit));
      if (progress == Channel::Progress::done && !channel_->holds<JobBuilt>())
        return unpack(channel_->take<JobDone>(), job);
    }
  } catch (const std::exception&) {
    progress = Channel::Progress::closed;
  }
  return bury(progress, limit);
}

std::vector<uint8_t> Executor::run_batch(const JobBatch& batch, Seconds limit) {
  if (!channel_) return {};
  ++jobs_run_;
  channel_->post(batch);
  if (channel_->flush(from_now(limit)) == Channel::Progress::done &&
      channel_->receive(from_now(limit)) == Channel::Progress::done && channel_->holds<BatchDone>())
    return channel_->take<BatchDone>().as_expected;
  stop();
  return {};
}

RunResult Executor::run(const Job& job, Seconds limit) {
  for (int i = 1;; ++i) {
    // A crash is this job's only if no earlier kernel could have damaged the process.
    const bool fresh = jobs_run_ == 0;
    RunResult result = attempt(job, limit);
    const bool unexplained = result.outcome.status == Outcome::Status::crashed && !fresh &&
                             result.overruns.empty() && job.control.empty();
    if (i == kAttempts || !(unexplained || killed_from_outside_)) return result;
  }
}

}  // namespace clshadow
