#include "layer/record/launch_choice.h"

namespace clshadow {

Range range_of(const LaunchCall& call) {
  Range range{.dimensions = std::clamp(call.dimensions, 1U, 3U)};
  for (cl_uint d = 0; call.global && call.dimensions <= 3 && d < call.dimensions; ++d) {
    range.global[d] = call.global[d];
    if (call.offset) range.offset[d] = call.offset[d];
    // Some drivers take zeros for "choose".
    if (!call.local || call.local[d] == 0)
      range.local_size = LocalSize::unknown;
    else
      range.local[d] = call.local[d];
  }
  return range;
}

LaunchChoice choose_launch(Recorder& recorder, const LoadedSettings& loaded,
                           const LaunchCall& call) {
  const bool sampling = loaded.settings.mode == Mode::field;
  if (sampling)
    launchers().note(call.queue,
                     loaded.settings.selects_every_launch() ? &recorder.ledger() : nullptr);
  Ledger::Count& launches = recorder.ledger().launches;
  LaunchChoice choice{sampling ? count_launch_in(launches) : launches++,
                      kernels().borrow(call.kernel)};
  if (!loaded.errors.empty())
    choice.skip = Skip::bad_setting;
  else if (!recorder.has_checker())
    choice.skip = Skip::checker_lost;
  else if (!choice.kernel)
    choice.skip = Skip::no_source;
  else if (!choice.kernel->selected || !loaded.settings.selects_launch(choice.number))
    choice.skip = Skip::not_selected;
  else if (sampling && !choice.kernel->history->claim_sample(
                           shape_of(call.dimensions, call.global, call.local)))
    choice.skip = Skip::not_sampled;
  return choice;
}

}  // namespace clshadow
