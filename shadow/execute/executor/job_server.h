#pragma once

#include <deque>
#include <set>

#include "shadow/capture/channel.h"
#include "shadow/execute/executor/kernel_cache.h"
#include "shadow/execute/executor/workspace.h"
#include "shadow/system/printed_output.h"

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
  BatchDone run_alone(const Job& job);
  cl_kernel build(const Job& job, const Program& program);
  bool has_run_before(const Job& job);
  cl_int enqueue(cl_kernel kernel, const Range& range, cl_event* event) const;
  void execute(cl_kernel kernel, const Range& range, JobDone& done) const;
  void execute_in_turns(cl_kernel kernel, const Range& whole, JobDone& done) const;

  Channel& channel_;
  const Session& session_;
  KernelCache kernels_;
  PrintedOutput printing_{kMostPrintedBytes};
  Workspace workspace_;
  std::deque<Workspace> batch_workspaces_;
  std::set<std::string> run_before_;
};

}  // namespace clshadow
