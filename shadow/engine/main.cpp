// clshadow-engine: compiles kernels with checks and runs them, for the checker at its socket.

#include "shadow/engine/compile/compiler.h"
#include "shadow/engine/compile/headers.h"
#include "shadow/engine/run/launch_run.h"
#include "shadow/execute/confined/disposable.h"
#include "shadow/execute/job.h"

namespace clshadow::engine {
namespace {

// Unoptimised code gets this long to show that it will soon be done.
constexpr Seconds kQuickTrial{0.2};
constexpr uint64_t kMostQuickItems = 1 << 18;

EngineReport audit(Channel& channel, Compiler& compiler, const EngineJob& job) {
  const uint64_t groups = volume(job.launch.range.groups());
  Tier tier = volume(job.launch.range.global) > kMostQuickItems ? Tier::optimized : Tier::quick;
  for (;; tier = Tier::optimized) {
    const Kernel& kernel = compiler.compile(job, tier);
    Seconds last_told{};
    const auto watch = [&](uint64_t done, Seconds time) {
      if (time - last_told > Seconds(1)) {
        last_told = time;
        channel.post(EngineProgress{done});
        channel.flush();
      }
      return kernel.is_optimized || time < kQuickTrial ||
             (done > 0 && time * groups / done < 4 * kQuickTrial);
    };
    if (std::optional<EngineReport> report = run_launch(kernel, job, watch)) return *report;
  }
}

void serve(Channel& channel) {
  confine(channel.take<OpenDevice>());
  Compiler compiler;
  while (channel.receive() == Channel::Progress::done) {
    if (channel.holds<SpliceJob>()) {
      channel.post(splice_headers(channel.take<SpliceJob>()));
      channel.flush();
      continue;
    }
    EngineReport report;
    try {
      report = audit(channel, compiler, channel.take<EngineJob>());
    } catch (const NotCovered& reason) {
      report.gap = reason.what();
    }
    channel.post(report);
    channel.flush();
  }
}

}  // namespace
}  // namespace clshadow::engine

int main() { clshadow::run_disposable(clshadow::engine::serve); }
