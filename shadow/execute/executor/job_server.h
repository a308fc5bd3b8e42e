#pragma once

#include <deque>
#include <set>

#include "shadow/capture/channel.h"
#include "shadow/execute/executor/kernel_cache.h"
#include "shadow/execute/executor/printed_output.h"
#include "shadow/execute/executor/workspace.h"

namespace clshadow {

// Answers jobs until the channel closes.
class JobServer {
 public:
  JobServer(Channel& channel, const Session& session)
      : channel_(channel), session_(session), kernels_(session) {}

  void serve();
  // Throws JobFailure.
  void run(const Job& job, JobDone& done);

 private:
  BatchDone run(const JobBatch& batch);
  cl_kernel build(const Job& job);
  bool has_run_before(const Job& job);
  cl_int enqueue(cl_kernel kernel, const Range& range, cl_event* event) const;
  void execute(cl_kernel kernel, const Range& range, JobDone& done) const;
  void execute_in_turns(cl_kernel kernel, const Range& whole, JobDone& done) const;

  Channel& channel_;
  const Session& session_;
  KernelCache kernels_;
  PrintedOutput printing_;
  Workspace workspace_;
  std::deque<Workspace> batch_workspaces_;
  std::set<std::string> run_before_;
};

}  // namespace clshadow
