#include "shadow/model/launch.h"

#include <algorithm>

#include "shadow/model/spirv_modules.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::optional<uint64_t> checked_volume(const Triple& sizes, uint64_t factor) {
  for (const uint64_t size : sizes)
    if (size == 0 || __builtin_mul_overflow(factor, size, &factor)) return std::nullopt;
  return factor;
}

bool fits(const Argument& argument, const std::vector<Allocation>& allocations) {
  if (argument.kind > Argument::Kind::sampler) return false;
  if (argument.kind != Argument::Kind::memory) return true;
  if (argument.allocation >= allocations.size()) return false;
  const uint64_t size = allocations[argument.allocation].before.size();
  // A pointer may point just past the end.
  return (argument.size > 0 || argument.offset == size) && argument.size <= size &&
         argument.offset <= size - argument.size;
}

bool is_whole(const Allocation& allocation) {
  if (allocation.before.empty() || allocation.address > UINT64_MAX - allocation.before.size() ||
      !std::ranges::all_of(allocation.variable, is_identifier_char))
    return false;
  return !allocation.image ||
         checked_volume(allocation.image->extent, allocation.image->pixel_bytes) ==
             allocation.before.size();
}

}  // namespace

bool Device::has(std::string_view extension) const { return mentions(extensions, extension); }

bool Device::same_driver_as(const Device& other) const {
  return name == other.name && platform == other.platform && driver_version == other.driver_version;
}

std::string Device::label() const { return cat(name, " (", platform, ' ', driver_version, ')'); }

Triple Range::groups() const {
  Triple count{};
  for (size_t d = 0; d < 3; ++d) count[d] = (global[d] - 1) / local[d] + 1;
  return count;
}

bool Launch::has_addresses() const {
  return std::ranges::any_of(allocations, [](const Allocation& one) { return one.address != 0; });
}

bool Launch::has_variables() const {
  return std::ranges::any_of(allocations,
                             [](const Allocation& one) { return !one.variable.empty(); });
}

bool Launch::is_argument(size_t allocation) const {
  return std::ranges::any_of(arguments, [&](const Argument& one) {
    return one.kind == Argument::Kind::memory && one.allocation == allocation;
  });
}

Argument Launch::operand(size_t index) const {
  if (index < arguments.size()) return arguments[index];
  const auto place = static_cast<uint32_t>(index - arguments.size());
  return {.kind = Argument::Kind::memory,
          .allocation = place,
          .size = allocations.at(place).before.size()};
}

uint64_t Launch::bytes() const {
  uint64_t total = 0;
  for (const Allocation& allocation : allocations) total += allocation.before.size();
  return total;
}

Launch Launch::detached() const {
  Launch copy = *this;
  for (Allocation& allocation : copy.allocations) allocation.before = allocation.before.detached();
  return copy;
}

Outcome Outcome::detached() const {
  Outcome copy = *this;
  for (Blob& memory : copy.after) memory = memory.detached();
  return copy;
}

std::string describe(const Outcome& outcome) {
  static constexpr std::array kWords{
      "completed", "could not be started", "could not build it", "refused it", "failed", "crashed",
      "timed out", "gave no result"};
  return cat(kWords.at(static_cast<size_t>(outcome.status)), outcome.detail.empty() ? "" : ": ",
             outcome.detail);
}

std::optional<std::string> inconsistency(const Capture& capture) {
  const Launch& launch = capture.launch;
  const Range& range = launch.range;
  if (!launch.program || !launch.primary || launch.program->units.empty())
    return "it has no program or no device";
  if (const Program& program = *launch.program;
      !program.spirv.empty() && spirv_modules(program.spirv).size() != program.units.size())
    return "it does not have one SPIR-V module for each unit";
  if (range.dimensions < 1 || range.dimensions > 3 || range.local_size > LocalSize::unknown ||
      !checked_volume(range.global, 1) || !checked_volume(range.local, 1))
    return "its range is not valid";
  if (!std::ranges::all_of(launch.allocations, is_whole))
    return "an allocation has a wrong size or name";
  if (!std::ranges::all_of(launch.arguments,
                           [&](const Argument& one) { return fits(one, launch.allocations); }))
    return "an argument lies outside its allocation";
  if (capture.outcome.status > Outcome::Status::lost) return "its outcome is not valid";
  const auto same_size = [](const Allocation& allocation, const Blob& after) {
    return allocation.before.size() == after.size();
  };
  if (capture.outcome.completed() &&
      !std::ranges::equal(launch.allocations, capture.outcome.after, same_size))
    return "its memory has another size after the launch than before";
  return std::nullopt;
}

}  // namespace clshadow
