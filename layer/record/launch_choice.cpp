#include "layer/record/launch_choice.h"

namespace clshadow {
namespace {

uint64_t shape_of(const LaunchCall& call) {
  uint64_t hash = 0;
  for (cl_uint d = 0; d < call.dimensions; ++d)
    hash = (hash * 1'000'003 + call.global[d]) * 8191 + (call.local ? call.local[d] : 0);
  return hash;
}

}  // namespace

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
  if (sampling) note_unseen_launch(call.queue);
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
  else if (sampling && !choice.kernel->history->claim_sample(shape_of(call)))
    choice.skip = Skip::not_sampled;
  return choice;
}

}  // namespace clshadow
