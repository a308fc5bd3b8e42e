// clshadow-executor: runs finished source on one driver, for the checker at its socket.

#include <cstdlib>

#include "shadow/execute/confined/disposable.h"
#include "shadow/execute/executor/job_server.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"
#include "shadow/system/own_programs.h"

namespace clshadow {
namespace {

void serve(Channel& channel) {
  const auto request = channel.take<OpenDevice>();
  // The next launch must come off the GPU while a CPU driver keeps every core busy.
  if (request.cpu_only) give_way_to_waking_threads();
  DeviceOpened answer = confine(request);
  std::optional<Session> session;
  try {
    answer.device = session.emplace(request).facts;
  } catch (const JobFailure& failure) {
    answer.problem = failure.what();
  }
  channel.post(answer);
  channel.flush();
  if (session) JobServer(channel, *session).serve();
}

// For a debugger. Nobody listens on the channel.
int run_alone(const char* path) {
  try {
    const auto [request, job] = decode<LoneJob>(read_file(path).value_or(""));
    auto [ours, theirs] = socket_pair();
    Channel channel(std::move(ours));
    confine(request);
    const Session session(request);
    JobDone done;
    JobServer(channel, session).run(job, done);
    write_all(kStandardError, done.printed);
    return 0;
  } catch (const std::exception& error) {
    write_all(kStandardError, cat("clshadow-executor: ", path, ": ", error.what(), '\n'));
    return 1;
  }
}

}  // namespace
}  // namespace clshadow

int main(int argc, char** argv) {
  if (argc == 2) std::_Exit(clshadow::run_alone(argv[1]));
  clshadow::run_disposable(clshadow::serve);
}
