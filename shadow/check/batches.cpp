#include "shadow/check/batches.h"

#include <algorithm>

namespace clshadow {

uint64_t Batches::add(Job job) {
  constexpr size_t kMostJobs = 64;
  next_.jobs.push_back(std::move(job));
  ++jobs_;
  if (next_.jobs.size() == kMostJobs) start_rest();
  return jobs_;
}

// Waking PoCL's threads takes longer than a tiny launch, but another process must pay for its
// start.
Executor& Batches::shadow_for(const JobBatch& batch) {
  constexpr uint64_t kMostItems = 1024;
  constexpr uint64_t kLeastJobs = 1024;
  const bool is_tiny = std::ranges::all_of(
      batch.jobs, [](const Job& job) { return volume(job.launch.range.global) <= kMostItems; });
  if (is_tiny) tiny_jobs_ += batch.jobs.size();
  return *(is_tiny && tiny_jobs_ >= kLeastJobs ? drivers_.narrow_shadow() : drivers_.shadow());
}

void Batches::start_on(Executor& shadow, Seconds likely_time) {
  if (running_.empty()) busy_since_ = Clock::now();
  shadow.start_batch(next_, limit_);
  running_.push_back({&shadow, jobs_ + 1 - next_.jobs.size(), likely_time});
  next_.jobs.clear();
}

void Batches::start_rest() {
  if (!next_.jobs.empty()) start_on(shadow_for(next_));
}

uint64_t Batches::add_alone(Job job, Seconds likely_time) {
  start_rest();
  const uint64_t number = add(std::move(job));
  start_on(*drivers_.shadow(), likely_time);
  return number;
}

bool Batches::has_agreed(uint64_t job) {
  for (; !running_.empty() && running_.front().first_job <= job; running_.pop_front()) {
    first_answered_ = running_.front().first_job;
    answer_ = running_.front().shadow->finish_batch();
    busy_since_ = Clock::now();
  }
  const std::vector<uint8_t>& agreed = answer_.as_expected;
  return job - first_answered_ < agreed.size() && agreed[job - first_answered_] != 0;
}

Seconds Batches::time_until_idle() const {
  return running_.size() == 1 ? running_.front().likely_time - since(busy_since_) : Seconds();
}

}  // namespace clshadow
