#include "shadow/execute/engine.h"

#include "shadow/model/text.h"

namespace clshadow {
namespace {

// The kernel ran in the process that wrote the report.
EngineReport completed_from(EngineReport report, const EngineJob& job) {
  const std::vector<Allocation>& allocations = job.launch.allocations;
  if ((!report.after.empty() && report.after.size() != allocations.size()) ||
      (!report.after.empty() && report.starts.size() != allocations.size()) ||
      (!report.writers.empty() && report.writers.size() != job.options.watched.size()))
    throw DecodeError("damaged answer");
  for (size_t i = 0; i < report.after.size(); ++i) {
    if (report.after[i].empty()) report.after[i] = allocations[i].before;
    if (report.after[i].size() != allocations[i].before.size()) throw DecodeError("damaged answer");
  }
  for (const Touch& touch : report.touches)
    if (touch.argument >= job.launch.arguments.size() + allocations.size())
      throw DecodeError("damaged answer");
  return report;
}

}  // namespace

EngineReport Engine::run(const EngineJob& job, Seconds limit, const Progress& progress) {
  constexpr size_t kMostKernels = 200;
  if (kernels_.insert(job.launch.program->digest + job.launch.kernel).second &&
      kernels_.size() > kMostKernels) {
    kernels_.clear();
    stop();
  }
  for (int attempt = 1;; ++attempt) {
    if (!process_.is_running())
      if (const auto problem = process_.start(Component::engine, {}, confinement_))
        return {.gap = *problem};
    Channel& channel = process_.channel();
    channel.post(job);
    Channel::Progress state = channel.flush(from_now(limit));
    try {
      while (state == Channel::Progress::done &&
             (state = process_.await_message(limit)) == Channel::Progress::done) {
        if (channel.holds<EngineReport>()) return completed_from(channel.take<EngineReport>(), job);
        if (progress) progress(channel.take<EngineProgress>().groups_done);
      }
    } catch (const DecodeError&) {
      state = Channel::Progress::closed;
    }
    const Outcome end = process_.bury(state, limit);
    if (!process_.was_killed() || attempt == DisposableProcess::kAttempts)
      return {.gap = cat("the engine ", describe(end))};
  }
}

std::optional<std::string> Engine::splice(const SpliceJob& job, Seconds limit) {
  for (int attempt = 0; attempt < DisposableProcess::kAttempts; ++attempt) {
    if (!process_.is_running() && process_.start(Component::engine, {}, confinement_)) break;
    process_.channel().post(job);
    Channel::Progress state = process_.channel().flush(from_now(limit));
    if (state == Channel::Progress::done) state = process_.await_message(limit);
    if (state == Channel::Progress::done) return process_.channel().take<SplicedSource>().source;
    process_.bury(state, limit);
    if (!process_.was_killed()) break;
  }
  return std::nullopt;
}

}  // namespace clshadow
