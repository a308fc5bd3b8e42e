#include "shadow/engine/run/aliasing.h"

#include "shadow/engine/run/group.h"

namespace clshadow::engine {
namespace {

std::optional<Sighting::Kind> broken_rule(const Kernel& kernel, const Site& write,
                                          const Site& read) {
  if (write.object != read.object && write.object != kNullObject && read.object != kNullObject &&
      (kernel.objects[write.object].is_restrict || kernel.objects[read.object].is_restrict))
    return Sighting::Kind::restricted;
  if (!write.type.empty() && !read.type.empty() && write.type != read.type)
    return Sighting::Kind::punned;
  return std::nullopt;
}

}  // namespace

void AliasWatch::note(Group& group, uint64_t site, uint32_t object, uint64_t position) {
  const Kernel& kernel = group.launch.kernel;
  const Site& facts = group.site(site);
  const Moment now = group.moment_of(*group.item);
  if (std::exchange(turn_, now) != now) writes_.clear();
  has_breach_ = false;
  const uint64_t start = address_of(kernel.objects[object].storage) + position;
  if (facts.action != Step::Action::read) {
    for (uint64_t byte = 0; byte < facts.bytes; ++byte)
      writes_[start + byte] = static_cast<uint32_t>(site);
    return;
  }
  for (const auto& [address, earlier] : std::ranges::subrange(
           writes_.lower_bound(start), writes_.lower_bound(start + facts.bytes))) {
    const Site& write = group.site(earlier);
    const std::optional<Sighting::Kind> kind = broken_rule(kernel, write, facts);
    has_breach_ |= kind.has_value();
    Sighting* sighting = kind ? group.note(*kind, site, object) : nullptr;
    if (!sighting) continue;
    sighting->offset = static_cast<int64_t>(position - group.objects[object].start);
    sighting->step.function = facts.type;
    sighting->other = group.launch.step_at(earlier, now);
    sighting->other->function = write.type;
    sighting->count = kernel.objects[write.object].variable.argument.value_or(0);
  }
}

}  // namespace clshadow::engine
