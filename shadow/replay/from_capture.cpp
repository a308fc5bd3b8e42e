#include "shadow/replay/from_capture.h"

#include "shadow/model/text.h"
#include "shadow/replay/local_size.h"
#include "shadow/replay/replay.h"
#include "shadow/replay/stored_pointers.h"

namespace clshadow {

Subject subject_of(Capture capture, const Runner& runner) {
  Executor* shadow = runner.drivers.shadow();
  const auto model = std::make_shared<KernelModel>(
      capture.launch, shadow ? *shadow->device() : *capture.launch.primary);
  keep_reachable(capture, model->facts());
  return {model, capture, model->comparison(capture.launch, runner.settings.rules),
          Reference{shadow ? shadow->spec() : DriverSpec(), model->portable()}};
}

std::optional<std::string> replay_or_explain(Subject& subject, const Runner& runner) {
  if (!runner.drivers.shadow()) return runner.drivers.shadow_problem();
  if (const auto obstacle = subject.model->obstacle(subject.launch()))
    return cat("the launch cannot be replayed (", skip_text(*obstacle).name,
               "): ", skip_text(*obstacle).remedy);
  if (const auto size =
          subject.lacks_local_size() ? probe_local_size(subject, runner) : std::nullopt) {
    subject.capture.launch.range.local = *size;
    subject.capture.launch.range.local_size = LocalSize::probed;
  }
  if (replay(subject, runner.drivers, runner.settings.timeout)) return std::nullopt;
  return cat("the launch cannot be replayed: the shadow ", describe(subject.shadow.outcome));
}

}  // namespace clshadow
