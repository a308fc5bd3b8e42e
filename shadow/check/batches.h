#pragma once

#include <deque>

#include "shadow/execute/drivers.h"

namespace clshadow {

// Launches that the shadow replays while the checker deals with earlier ones. Small ones go many at
// a time.
class Batches {
 public:
  Batches(Drivers& drivers, Seconds limit) : drivers_(drivers), limit_(limit) {}

  // Returns the job's number, which counts from 1.
  uint64_t add(Job job);
  // The same for a large one, which starts at once.
  uint64_t add_alone(Job job, Seconds likely_time);
  // Starts the jobs that have not filled a batch.
  void start_rest();
  // Waits for the job's batch. Jobs must be asked about in order.
  bool has_agreed(uint64_t job);
  // How long the kernel of the job that was last asked about ran, if that was alone.
  [[nodiscard]] Seconds time_of_last() const { return Seconds(answer_.seconds); }
  // About how long a large job will still run that has no other behind it.
  [[nodiscard]] Seconds time_until_idle() const;

 private:
  struct Running {
    Executor* shadow;
    uint64_t first_job;
    // Zero unless it is one large job.
    Seconds likely_time;
  };

  Executor& shadow_for(const JobBatch& batch);
  void start_on(Executor& shadow, Seconds likely_time = {});

  Drivers& drivers_;
  const Seconds limit_;
  JobBatch next_;
  std::deque<Running> running_;
  // The batch that ended last: its first job, and its answer.
  uint64_t first_answered_ = 0;
  BatchDone answer_;
  // When the oldest that is running began.
  Clock::time_point busy_since_;
  uint64_t jobs_ = 0;
  uint64_t tiny_jobs_ = 0;
};

}  // namespace clshadow
