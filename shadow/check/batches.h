#pragma once

#include <deque>

#include "shadow/execute/drivers.h"

namespace clshadow {

// Small launches that the shadow replays many at a time, while the checker deals with earlier ones.
class Batches {
 public:
  Batches(Drivers& drivers, Seconds limit) : drivers_(drivers), limit_(limit) {}

  // `key` is the launch's `result_key`. Returns the number that `agreed_up_to` knows the job by.
  uint64_t add(Job job, std::string key);
  // Starts the jobs that have not filled a batch.
  void start_rest();
  // Waits for the batches as far as a job's, and gives the keys of all that have agreed since.
  std::vector<std::string> agreed_up_to(uint64_t job);

 private:
  struct Running {
    Executor* shadow;
    uint64_t first_job;
    std::vector<std::string> keys;
  };

  Executor& shadow_for(const JobBatch& batch);

  Drivers& drivers_;
  const Seconds limit_;
  JobBatch next_;
  std::vector<std::string> next_keys_;
  std::deque<Running> running_;
  uint64_t jobs_ = 0;
  uint64_t tiny_jobs_ = 0;
};

}  // namespace clshadow
