#include "shadow/engine/run/trace.h"

#include <algorithm>

#include "shadow/engine/run/launch_state.h"

namespace clshadow::engine {

Trace::Trace(const Kernel& kernel, const EngineJob& job)
    : kernel_(kernel), job_(job), marks_(kernel.objects.size()) {
  const Launch& launch = job.launch;
  for (uint32_t i = 0; i < launch.arguments.size(); ++i)
    if (launch.arguments[i].kind == Argument::Kind::memory)
      operands_[kernel.parameter_objects[i]] = i;
  for (uint32_t object = 0; object < kernel.objects.size(); ++object)
    if (const std::optional<uint32_t> place = kernel.objects[object].variable.allocation)
      operands_[object] = static_cast<uint32_t>(launch.arguments.size()) + *place;
  for (const auto& [object, number] : operands_) {
    const Argument view = launch.operand(number);
    for (Marks& marks : marks_[object]) {
      marks.memory = fresh_memory((view.offset + view.size) * sizeof(Mark));
      marks.is_used = std::vector<std::atomic<bool>>((view.offset + view.size) / kBlockBytes + 1);
    }
  }
}

void Trace::note(uint32_t object, uint64_t site, uint64_t position, uint64_t bytes) {
  const auto action = static_cast<size_t>(kernel_.sites[site].action);
  Marks& marks = marks_[object][action < kActions ? action : 0];
  if (!marks.memory) return;
  for (uint64_t block = position / kBlockBytes; block * kBlockBytes < position + bytes; ++block)
    if (!marks.is_used[block]) marks.is_used[block] = true;
  Mark* first = reinterpret_cast<Mark*>(marks.memory.data()) + position;
  // Threads that read the same table would otherwise fight over its cache lines.
  for (Mark* mark = first; mark != first + bytes; ++mark)
    if (const std::atomic_ref<Mark> cell(*mark); cell.load(std::memory_order_relaxed) == 0)
      cell.store(static_cast<Mark>(std::min<uint64_t>(site, kOtherSite)),
                 std::memory_order_relaxed);
}

Touch Trace::touch_of(uint32_t argument, Step::Action action, const Marks& kept) const {
  const Argument view = job_.launch.operand(argument);
  const auto* marks = reinterpret_cast<const Mark*>(kept.memory.data());
  Touch touch{argument, action};
  for (uint64_t block = 0; block < kept.is_used.size() && !touch.is_cut_short; ++block) {
    const Mark* end = marks + std::min((block + 1) * kBlockBytes, view.offset + view.size);
    for (const Mark* at = kept.is_used[block] ? marks + block * kBlockBytes : end; at != end;) {
      const Mark* first = std::find_if(at, end, [](Mark mark) { return mark != 0; });
      touch.is_cut_short = first != end && touch.bytes.ranges.size() == Touch::kMostRanges;
      if (touch.is_cut_short) break;
      at = std::find(first, end, 0);
      touch.bytes.append({static_cast<uint64_t>(first - marks), static_cast<uint64_t>(at - marks)});
    }
  }
  const std::vector<ByteSet>& wanted = job_.options.traced_bytes;
  const ByteSet shown =
      view.allocation < wanted.size() ? touch.bytes.within(wanted[view.allocation]) : touch.bytes;
  if (!shown.empty() && marks[shown.ranges[0].start] != kOtherSite)
    touch.places = kernel_.sites[marks[shown.ranges[0].start]].places;
  return touch;
}

std::vector<Touch> Trace::touches() const {
  std::vector<Touch> all;
  for (const auto& [object, argument] : operands_)
    for (size_t action = 0; action < kActions; ++action)
      if (Touch touch =
              touch_of(argument, static_cast<Step::Action>(action), marks_[object][action]);
          !touch.bytes.empty())
        all.push_back(std::move(touch));
  return all;
}

}  // namespace clshadow::engine
