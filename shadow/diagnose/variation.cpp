#include "shadow/diagnose/variation.h"

#include <CL/cl.h>

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// How far a sampler may miss its coordinate. It is negative where no filtering is involved.
float texel_error(const Launch& launch) {
  uint64_t smallest_side = UINT64_MAX;
  for (const Allocation& allocation : launch.allocations)
    if (allocation.image)
      smallest_side = std::min(smallest_side,
                               std::max(allocation.image->extent[0], allocation.image->extent[1]));
  if (smallest_side == UINT64_MAX) return 0;
  const std::string source = merged_unit(*launch.program).source;
  bool linear = mentions(source, "CLK_FILTER_LINEAR");
  bool normalized = mentions(source, "CLK_NORMALIZED_COORDS_TRUE");
  for (const Argument& argument : launch.arguments) {
    linear = linear || argument.sampler.filter == CL_FILTER_LINEAR;
    normalized = normalized || argument.sampler.normalized;
  }
  if (!linear) return normalized ? -0x1p-22F : 0;
  return 0x1p-8F / (normalized ? static_cast<float>(smallest_side) : 1);
}

}  // namespace

Variation::Variation(const Subject& subject, const Lab& lab)
    : subject_(subject), lab_(lab), texel_error_(texel_error(subject.launch())) {}

std::optional<Memory> Variation::run(SharedProgram program, ControlHeader header) {
  Launch launch =
      subject_.box ? subject_.in_groups(std::move(program)) : subject_.with(std::move(program));
  if (subject_.box) restrict_to(*subject_.box, header, launch.range);
  const ControlBlock control(launch, header);
  RunResult result = lab_.on_shadow(subject_, std::move(launch), &control);
  if (result.outcome.completed()) return std::move(result.outcome.after);
  // Noise can send one run out of bounds; anything else will happen again.
  failures_ += result.outcome.status == Outcome::Status::crashed ? 1 : 6;
  return std::nullopt;
}

std::optional<Memory> Variation::reordered(int sample) {
  if (!reorderable_) reorderable_ = with_prelude(*subject_.reference.program, control_prelude());
  return run(reorderable_, {.order_seed = static_cast<uint32_t>(sample + 1)});
}

std::optional<Memory> Variation::perturbed(int sample) {
  const auto seed = static_cast<uint32_t>(sample + 1);
  const Leniency& leniency = subject_.comparison.leniency;
  // A device's built-ins may always err the same way, which random errors would not show. Later
  // samples err further, for values that have only just failed to move.
  const int bias = sample == 2 || sample == 11 ? 1 : sample == 3 || sample == 10 ? -1 : 0;
  return run(subject_.model->noisy(),
             {.order_seed = subject_.model->facts().atomics_show_order ? seed : 0,
              .noise_seed = seed,
              .noise_scale = 1U << std::min(sample / 12, 2),
              .noise_bias = bias,
              .flush_denormals = leniency.flushes_floats && sample % 2 == 1 ? 1U : 0U,
              .texel_error = texel_error_});
}

}  // namespace clshadow
