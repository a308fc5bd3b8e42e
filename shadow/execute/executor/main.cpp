// clshadow-executor: runs finished source on one driver, for the checker at its socket.

#include "shadow/execute/confined/disposable.h"
#include "shadow/execute/executor/job_server.h"

namespace clshadow {
namespace {

void serve(Channel& channel) {
  const auto request = channel.take<OpenDevice>();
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

}  // namespace
}  // namespace clshadow

int main() { clshadow::run_disposable(clshadow::serve); }
