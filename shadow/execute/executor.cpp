#include "shadow/execute/executor.h"

#include "shadow/model/text.h"
#include "shadow/system/shareable.h"

namespace clshadow {
namespace {

constexpr Seconds kStartLimit{20};

Blob whole_memory(const JobDone::Memory& how, const Blob& sent, const Job& job, size_t allocation) {
  using Kind = JobDone::Memory::Kind;
  const Blob& before = job.launch.allocations.at(allocation).before;
  if (how.kind == Kind::as_expected) return job.expected.at(allocation);
  if (how.kind == Kind::unchanged) return before;
  if (how.kind != Kind::patched) return sent;
  if (how.pages.empty() || std::ranges::max(how.pages) >= before.hashes().size() ||
      sent.size() != how.pages.size() * kPageBytes)
    throw DecodeError("damaged answer");
  return patched(before, how.pages, sent.view());
}

RunResult unpack(JobDone done, const Job& job) {
  for (size_t i = 0; i < done.memory.size(); ++i)
    done.outcome.after.at(i) = whole_memory(done.memory[i], done.outcome.after.at(i), job, i);
  // The kernel ran in the process that wrote this answer.
  if (inconsistency({{}, job.launch, done.outcome}) && done.outcome.completed())
    throw DecodeError("damaged answer");
  return {std::move(done.outcome), std::move(done.overruns), done.group_size_refused,
          Seconds(done.seconds), std::move(done.printed)};
}

}  // namespace

bool Executor::start() {
  const auto fail = [&](std::string problem) {
    if (!opened_ || !opened_->device) opened_ = DeviceOpened{.problem = std::move(problem)};
    stop();
    return false;
  };
  jobs_run_ = 0;
  if (auto problem = process_.start(Component::executor, spec_.environment, spec_.device))
    return fail(std::move(*problem));
  Channel::Progress progress = process_.channel().flush(from_now(kStartLimit));
  if (progress == Channel::Progress::done)
    progress = process_.channel().receive(from_now(kStartLimit));
  if (progress != Channel::Progress::done)
    return fail(cat(spec_.device.library, ' ', describe(process_.bury(progress, kStartLimit))));
  auto answer = process_.channel().take<DeviceOpened>();
  if (!answer.device) return fail(answer.problem);
  if (!opened_ || !opened_->device) opened_ = std::move(answer);
  return true;
}

const DeviceOpened& Executor::opened() {
  if (!opened_)
    for (int i = 0; i < DisposableProcess::kAttempts && !start() && process_.was_killed(); ++i) {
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
  jobs_run_ = 0;
  batch_answers_.resize(batch_answers_.size() + std::exchange(batches_running_, 0));
}

RunResult Executor::attempt(const Job& job, Seconds limit) {
  if (!device() || (!process_.is_running() && !start()))
    return {.outcome = {.status = Outcome::Status::unavailable, .detail = opened().problem}};
  // Keeps a talkative driver's log from growing without end.
  if (++jobs_run_ % 1024 == 0) process_.take_log();
  process_.channel().post(job);
  Channel::Progress progress = process_.channel().flush(from_now(limit));
  try {
    while (progress == Channel::Progress::done) {
      progress = process_.await_message(limit);
      if (progress == Channel::Progress::done && !process_.channel().holds<JobBuilt>())
        return unpack(process_.channel().take<JobDone>(), job);
      if (progress == Channel::Progress::done && job.patience > 0) limit = Seconds(job.patience);
    }
  } catch (const std::exception&) {
    progress = Channel::Progress::closed;
  }
  jobs_run_ = 0;
  return {process_.bury(progress, limit)};
}

void Executor::start_batch(const JobBatch& batch, Seconds limit) {
  const bool is_running = process_.is_running() || start();
  ++batches_running_;
  ++jobs_run_;
  batch_limit_ = limit;
  if (is_running) process_.channel().post(batch);
  if (!is_running || process_.channel().flush(from_now(limit)) != Channel::Progress::done) stop();
}

void Executor::await_batch() {
  try {
    if (process_.await_message(batch_limit_) != Channel::Progress::done) return stop();
    batch_answers_.push_back(process_.channel().take<BatchDone>());
    --batches_running_;
  } catch (const std::exception&) {
    stop();
  }
}

BatchDone Executor::finish_batch() {
  if (batch_answers_.empty()) await_batch();
  BatchDone answer = std::move(batch_answers_.front());
  batch_answers_.pop_front();
  return answer;
}

RunResult Executor::run(const Job& job, Seconds limit) {
  while (batches_running_ > 0) await_batch();
  for (int i = 1;; ++i) {
    // A crash is this job's only if no earlier kernel could have damaged the process.
    const bool fresh = jobs_run_ == 0;
    RunResult result = attempt(job, limit);
    const bool unexplained =
        result.outcome.status == Outcome::Status::crashed && !fresh && job.control.empty();
    if (i == DisposableProcess::kAttempts || !(process_.was_killed() || unexplained)) return result;
  }
}

}  // namespace clshadow
