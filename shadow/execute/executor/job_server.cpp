#include "shadow/execute/executor/job_server.h"

#include <algorithm>
#include <deque>

#include "shadow/execute/executor/binding.h"
#include "shadow/execute/executor/variable_copier.h"
#include "shadow/model/groups.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

Mapping map_control(const std::string& control) {
  if (control.empty()) return {};
  Mapping mapping = Mapping::at(kControlAddress, control.size());
  if (!mapping) throw JobFailure(Outcome::Status::unsupported, "no room for the control block");
  control.copy(mapping.data(), control.size());
  return mapping;
}

uint8_t is_as_expected(const JobDone& done) {
  const bool all_expected = std::ranges::all_of(done.memory, [](const JobDone::Memory& how) {
    return how.kind == JobDone::Memory::Kind::as_expected;
  });
  return all_expected && done.overruns.empty() ? 1 : 0;
}

}  // namespace

void JobServer::serve() {
  while (channel_.receive() == Channel::Progress::done) {
    if (channel_.holds<JobBatch>()) {
      const auto batch = channel_.take<JobBatch>();
      channel_.post(batch.jobs.size() == 1 ? run_alone(batch.jobs[0]) : run(batch));
      channel_.flush();
      continue;
    }
    JobDone done;
    try {
      run(channel_.take<Job>(), done);
    } catch (const JobFailure& failure) {
      done.outcome = {.status = failure.status, .detail = failure.what()};
    }
    channel_.post(done);
    channel_.flush();
  }
}

cl_kernel JobServer::build(const Job& job, const Program& program) {
  const bool fresh = !kernels_.has(program);
  cl_kernel kernel = kernels_.kernel(program, job.launch.kernel);
  if (fresh || job.patience > 0) {
    channel_.post(JobBuilt{});
    channel_.flush();
  }
  return kernel;
}

// PoCL finishes compiling in a kernel's first run, and its compiler takes over SIGSEGV.
bool JobServer::has_run_before(const Job& job) {
  constexpr size_t kMostRemembered = 4096;
  const Launch& launch = job.launch;
  const Range& range = launch.range;
  if (run_before_.size() >= kMostRemembered) run_before_.clear();
  const Triple& shape = range.local_size == LocalSize::unknown ? range.global : range.local;
  const bool is_special = range.offset == Triple{} && std::ranges::max(range.global) < 65535;
  return !job.in_turns && !run_before_
                               .insert(cat(launch.program->digest, launch.kernel, encode(shape),
                                           is_special ? '+' : '-'))
                               .second;
}

cl_int JobServer::enqueue(cl_kernel kernel, const Range& range, cl_event* event) const {
  return driver.clEnqueueNDRangeKernel(
      session_.queue.get(), kernel, range.dimensions, range.offset.data(), range.global.data(),
      range.local_size == LocalSize::unknown ? nullptr : range.local.data(), 0, nullptr, event);
}

void JobServer::execute(cl_kernel kernel, const Range& range, JobDone& done) const {
  const Clock::time_point start = Clock::now();
  cl_event raw_event = nullptr;
  const cl_int status = enqueue(kernel, range, &raw_event);
  const EventHandle event(raw_event);
  done.group_size_refused =
      status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE;
  require(status, Outcome::Status::unsupported, "clEnqueueNDRangeKernel");
  require(driver.clFinish(session_.queue.get()), Outcome::Status::failed, "clFinish");
  const auto ended =
      query<cl_int>(driver.clGetEventInfo, raw_event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  require(std::min(ended, CL_SUCCESS), Outcome::Status::failed, "the kernel");
  done.seconds = since(start).count();
}

void JobServer::execute_in_turns(cl_kernel kernel, const Range& whole, JobDone& done) const {
  constexpr uint64_t kMostQueued = 256;
  const Clock::time_point start = Clock::now();
  Range one{.dimensions = whole.dimensions};
  for (uint64_t i = 0, total = volume(whole.global); i < total; ++i) {
    const Triple id = group_at(i, whole.global);
    for (size_t d = 0; d < 3; ++d) one.offset[d] = whole.offset[d] + id[d];
    if ((total - 1 - i) % kMostQueued == 0)
      execute(kernel, one, done);
    else
      require(enqueue(kernel, one, nullptr), Outcome::Status::unsupported,
              "clEnqueueNDRangeKernel");
  }
  done.seconds = since(start).count();
}

void JobServer::run(const Job& job, JobDone& done) {
  const VariableCopier variables(session_, kernels_, job.launch);
  cl_kernel kernel = build(job, variables.program());
  const Mapping control = map_control(job.control);
  workspace_.fill(job,
                  session_.uses_host_memory && !job.launch.has_variables() && has_run_before(job));
  Binding binding(session_, job, workspace_);
  binding.set_arguments(kernel);
  variables.copy_in(binding);
  printing_.take();
  if (job.in_turns)
    execute_in_turns(kernel, job.launch.range, done);
  else
    execute(kernel, job.launch.range, done);
  variables.copy_out(binding);
  binding.read_back();
  done.outcome.local_bytes = query<cl_ulong>(driver.clGetKernelWorkGroupInfo, kernel,
                                             session_.device, CL_KERNEL_LOCAL_MEM_SIZE);
  done.printed = printing_.take();
  workspace_.collect(job, done);
}

// It may be large, so it gets the memory that is kept from job to job.
BatchDone JobServer::run_alone(const Job& job) {
  JobDone done;
  try {
    // A batch has only one answer, so `run` must not find a build to announce.
    kernels_.kernel(*job.launch.program, job.launch.kernel);
    run(job, done);
  } catch (const JobFailure&) {
    return {};
  }
  return {{is_as_expected(done)}, done.seconds};
}

BatchDone JobServer::run(const JobBatch& batch) {
  batch_workspaces_.resize(std::max(batch_workspaces_.size(), batch.jobs.size()));
  std::deque<Binding> bindings;
  BatchDone answer;
  try {
    for (size_t i = 0; i < batch.jobs.size(); ++i) {
      const Job& job = batch.jobs[i];
      cl_kernel kernel = kernels_.kernel(*job.launch.program, job.launch.kernel);
      batch_workspaces_[i].fill(job);
      bindings.emplace_back(session_, job, batch_workspaces_[i]).set_arguments(kernel);
      require(enqueue(kernel, job.launch.range, nullptr), Outcome::Status::unsupported,
              "clEnqueueNDRangeKernel");
    }
    require(driver.clFinish(session_.queue.get()), Outcome::Status::failed, "clFinish");
    for (size_t i = 0; i < batch.jobs.size(); ++i) {
      JobDone done;
      bindings[i].read_back();
      batch_workspaces_[i].collect(batch.jobs[i], done);
      answer.as_expected.push_back(is_as_expected(done));
    }
  } catch (const JobFailure&) {
    driver.clFinish(session_.queue.get());
    answer.as_expected.clear();
  }
  return answer;
}

}  // namespace clshadow
