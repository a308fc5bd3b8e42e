#include "shadow/judge/variation.h"

#include <CL/cl.h>

#include <algorithm>

#include "shadow/model/text.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

// OpenCL states no precision for linear filtering. GPUs keep 8 bits of a weight, and llvmpipe
// filters 8-bit images in 8 bits.
ControlHeader sampler_errors(const Launch& launch, const KernelFacts& facts) {
  uint64_t smallest_side = UINT64_MAX;
  bool has_bytes = false;
  for (const Allocation& allocation : launch.allocations) {
    if (!allocation.image) continue;
    smallest_side =
        std::min(smallest_side, std::max(allocation.image->extent[0], allocation.image->extent[1]));
    has_bytes = has_bytes || allocation.image->channel_type == CL_UNORM_INT8 ||
                allocation.image->channel_type == CL_SNORM_INT8;
  }
  if (smallest_side == UINT64_MAX) return {};
  bool linear = facts.filters_linearly;
  bool normalized = facts.normalizes_coordinates;
  for (const Argument& argument : launch.arguments) {
    linear = linear || argument.sampler.filter == CL_FILTER_LINEAR;
    normalized = normalized || argument.sampler.normalized;
  }
  if (!linear) return {.texel_error = normalized ? 0x1p-22F : 0};
  return {.texel_error = 0x1p-8F / (normalized ? static_cast<float>(smallest_side) : 1),
          .filter_error = has_bytes ? 0x1p-9F : 0x1p-14F};
}

// Every second sample flushes denormals, and the sign of the zero is open.
uint32_t flush_mode(const Leniency& leniency, int sample) {
  if (sample % 2 == 0) return 0;
  uint32_t mode = sample % 4 == 3 ? kFlushKeepsSign : 0;
  for (const Scalar scalar : {Scalar::f16, Scalar::f32, Scalar::f64})
    if (leniency.flushes(scalar)) mode |= static_cast<uint32_t>(scalar_size(scalar));
  return mode;
}

}  // namespace

Variation::Variation(const Subject& subject, const Runner& runner)
    : subject_(subject),
      runner_(runner),
      sampler_errors_(sampler_errors(subject.launch(), subject.model->facts())) {}

std::optional<Memory> Variation::run(SharedProgram program, ControlHeader header) {
  Launch launch =
      subject_.box ? subject_.in_groups(std::move(program)) : subject_.with(std::move(program));
  if (subject_.box) restrict_to(*subject_.box, header, launch.range);
  RunResult result = runner_.on_shadow(subject_, std::move(launch), &header);
  last_printed_ = std::move(result.printed);
  if (result.outcome.completed()) return std::move(result.outcome.after);
  problem_ = result.outcome.status == Outcome::Status::unavailable
                 ? "the source could not be rewritten"
                 : cat("the shadow ", describe(result.outcome));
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
  const bool is_gentle = sample % 3 == 0 && sample > 3;
  return run(subject_.model->noisy(),
             {.order_seed = subject_.order_is_open() ? seed : 0,
              .noise_seed = seed,
              .noise_scale = is_gentle ? 0 : 1U << std::min(sample / 12, 2),
              .noise_bias = bias,
              .flush_denormals = flush_mode(leniency, sample),
              .texel_error = sampler_errors_.texel_error,
              .filter_error = sampler_errors_.filter_error});
}

std::optional<Memory> Variation::with_liberties(int sample) {
  const auto seed = static_cast<uint32_t>(sample + 1);
  // A loop that waits for a NaN may now never end. That says nothing of the other samples.
  if (liberties_failed_) return std::nullopt;
  const int failures = failures_;
  std::optional<Memory> memory =
      run(subject_.model->noisy(), {.noise_seed = seed, .noise_scale = 0, .liberties = seed});
  failures_ = failures;
  liberties_failed_ = !memory;
  return memory;
}

}  // namespace clshadow
