#pragma once

#include <deque>

#include "shadow/execute/drivers.h"

namespace clshadow {

// Small launches that the shadow replays many at a time, while the checker deals with earlier ones.
class Batches {
 public:
  Batches(Drivers& drivers, Seconds limit) : drivers_(drivers), limit_(limit) {}

  // Returns the job's number, which counts from 1.
  uint64_t add(Job job);
  // Starts the jobs that have not filled a batch.
  void start_rest();
  // Waits for the job's batch. Jobs must be asked about in order.
  bool has_agreed(uint64_t job);

 private:
  struct Running {
    Executor* shadow;
    uint64_t first_job;
  };

  Executor& shadow_for(const JobBatch& batch);

  Drivers& drivers_;
  const Seconds limit_;
  JobBatch next_;
  std::deque<Running> running_;
  // The batch that ended last: its first job, and which were as expected.
  uint64_t first_answered_ = 0;
  std::vector<uint8_t> answers_;
  uint64_t jobs_ = 0;
  uint64_t tiny_jobs_ = 0;
};

}  // namespace clshadow
