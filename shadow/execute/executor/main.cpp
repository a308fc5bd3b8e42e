// clshadow-executor: runs finished source on one driver, for the checker at its socket.

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "shadow/capture/channel.h"
#include "shadow/execute/executor/binding.h"
#include "shadow/execute/executor/confine.h"
#include "shadow/execute/executor/kernel_cache.h"
#include "shadow/system/child_process.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

void prepare_process() {
  restore_signals();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Crashes are routine here, and when memory runs out this process should go first.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (const Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)); score)
    write_all(score.get(), "1000");
  // PoCL keeps a whole group's private arrays on one thread's stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{128} << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

Mapping map_control(const Blob& control) {
  if (control.empty()) return {};
  void* address = reinterpret_cast<void*>(kControlAddress);  // NOLINT(performance-no-int-to-ptr)
  Mapping mapping(control.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                  control.backing().descriptor, control.backing().offset, address);
  if (mapping.data() != address)
    throw JobFailure(Outcome::Status::unsupported, "no room for the control block");
  return mapping;
}

class Server {
 public:
  Server(Channel& channel, const Session& session)
      : channel_(channel), session_(session), kernels_(session) {}

  void serve() {
    while (channel_.receive() == Channel::Progress::done) {
      const Job job = channel_.take<Job>();
      JobDone done;
      try {
        run(job, done);
      } catch (const JobFailure& failure) {
        done.outcome = {.status = failure.status, .detail = failure.what()};
      }
      channel_.post(done);
      channel_.flush();
    }
  }

 private:
  cl_kernel build(const Launch& launch) {
    const bool fresh = !kernels_.has(*launch.program);
    cl_kernel kernel = kernels_.kernel(*launch.program, launch.kernel);
    if (fresh) {
      channel_.post(JobBuilt{});
      channel_.flush();
    }
    return kernel;
  }

  void execute(cl_kernel kernel, const Range& range, JobDone& done) const {
    const Clock::time_point start = Clock::now();
    cl_event raw_event = nullptr;
    const cl_int status = driver.clEnqueueNDRangeKernel(
        session_.queue.get(), kernel, range.dimensions, range.offset.data(), range.global.data(),
        range.local_size == LocalSize::unknown ? nullptr : range.local.data(), 0, nullptr,
        &raw_event);
    const EventHandle event(raw_event);
    done.group_size_refused =
        status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE;
    require(status, Outcome::Status::unsupported, "clEnqueueNDRangeKernel");
    require(driver.clFinish(session_.queue.get()), Outcome::Status::failed, "clFinish");
    require(
        std::min(query<cl_int>(driver.clGetEventInfo, raw_event, CL_EVENT_COMMAND_EXECUTION_STATUS),
                 0),
        Outcome::Status::failed, "the kernel");
    done.seconds = since(start).count();
  }

  void collect(const Job& job, JobDone& done) const {
    for (size_t i = 0; i < job.launch.allocations.size(); ++i) {
      const std::string_view bytes(workspace_.memory(i).data(), workspace_.memory(i).size());
      auto kind = JobDone::Memory::sent;
      if (i < job.expected.size() && job.expected[i].view() == bytes)
        kind = JobDone::Memory::as_expected;
      else if (job.launch.allocations[i].before.view() == bytes)
        kind = JobDone::Memory::unchanged;
      done.memory.push_back(kind);
      done.outcome.after.push_back(kind == JobDone::Memory::sent ? Blob(nullptr, bytes, {})
                                                                 : Blob());
    }
    done.overruns = workspace_.overruns();
    done.outcome.status = Outcome::Status::completed;
  }

  void run(const Job& job, JobDone& done) {
    cl_kernel kernel = build(job.launch);
    const Mapping control = map_control(job.control);
    workspace_.fill(job);
    Binding binding(session_, job, workspace_);
    binding.set_arguments(kernel);
    if (job.placement == Placement::guard_behind || job.placement == Placement::guard_before)
      workspace_.report_guard_faults();
    execute(kernel, job.launch.range, done);
    binding.read_back();
    done.outcome.local_bytes = query<cl_ulong>(driver.clGetKernelWorkGroupInfo, kernel,
                                               session_.device, CL_KERNEL_LOCAL_MEM_SIZE);
    collect(job, done);
  }

  Channel& channel_;
  const Session& session_;
  KernelCache kernels_;
  Workspace workspace_;
};

void serve(Channel& channel) {
  const auto request = channel.take<OpenDevice>();
  DeviceOpened answer;
  if (!request.confine_to.empty()) {
    answer.network_denied = deny_network();
    answer.writes_denied = deny_writes_outside(request.confine_to);
  }
  std::optional<Session> session;
  try {
    answer.device = session.emplace(request).facts;
  } catch (const JobFailure& failure) {
    answer.problem = failure.what();
  }
  channel.post(answer);
  channel.flush();
  if (session) Server(channel, *session).serve();
}

}  // namespace
}  // namespace clshadow

int main() {
  using namespace clshadow;
  try {
    fcntl(kExecutorSocket, F_SETFD, FD_CLOEXEC);
    Channel channel{Descriptor(kExecutorSocket)};
    prepare_process();
    if (channel.receive() == Channel::Progress::done)
      serve(channel);
    else
      write_all(STDERR_FILENO, "clshadow starts this program itself; see `clshadow --help`\n");
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO, error.what());
  }
  // Drivers' exit handlers have nothing to save, and some crash.
  _exit(1);
}
