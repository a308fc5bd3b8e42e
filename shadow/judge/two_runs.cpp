#include "shadow/judge/two_runs.h"

#include <algorithm>

#include "shadow/compare/describe_mismatch.h"
#include "shadow/judge/judge.h"
#include "shadow/model/addresses.h"
#include "shadow/model/text.h"
#include "shadow/replay/from_capture.h"

namespace clshadow {
namespace {

using PairKind = PairVerdict::Kind;

bool has_same_layout(const Launch& a, const Launch& b) {
  const auto is_alike = [](const Argument& x, const Argument& y) {
    return x.kind == y.kind &&
           (x.kind != Argument::Kind::memory ||
            std::tie(x.allocation, x.offset, x.size) == std::tie(y.allocation, y.offset, y.size));
  };
  const auto shape = [](const Allocation& one) {
    return std::pair(one.before.size(), encode(one.image));
  };
  return std::ranges::equal(a.arguments, b.arguments, is_alike) &&
         std::ranges::equal(a.allocations, b.allocations, {}, shape, shape);
}

// Two runs have their allocations in different places.
void move_to_addresses_of(const Launch& first, Capture& second) {
  const AddressMap map(second.launch);
  std::vector<uint64_t> starts;
  for (const Allocation& allocation : first.allocations) starts.push_back(allocation.address);
  const auto move = [&](Blob& memory) {
    std::string bytes(memory.view());
    map.move_pointers(bytes, starts);
    memory = Blob(std::move(bytes));
  };
  for (Argument& argument : second.launch.arguments) map.move_pointers(argument.value, starts);
  for (size_t i = 0; i < starts.size(); ++i) {
    move(second.launch.allocations[i].before);
    second.launch.allocations[i].address = starts[i];
  }
  std::ranges::for_each(second.outcome.after, move);
}

// Empty if nothing does. A device may choose its own local size.
std::string differing_input(const Subject& a, const Launch& b) {
  const Launch& launch = a.launch();
  if (launch.range.global != b.range.global || launch.range.offset != b.range.offset)
    return "the range";
  for (size_t i = 0; i < b.arguments.size(); ++i)
    if (encode(launch.arguments[i]) != encode(b.arguments[i]) &&
        b.arguments[i].kind != Argument::Kind::local)
      return cat('`', a.model->argument_name(i), '`');
  for (const View& view : a.comparison.views)
    if (view.bytes(memory_before(launch)) != view.bytes(memory_before(b)))
      return cat('`', view.name, '`');
  return {};
}

bool could_replay(Subject& subject, const Runner& runner) {
  return !replay_or_explain(subject, runner) && subject.shadow.outcome.completed();
}

// What the shadow gives both runs alike cannot be owed to their inputs, such as to what a buffer
// held before it was written.
Mismatch not_owed_to_inputs(Mismatch differing, const Subject& a, const Subject& b) {
  const Mismatch owed = a.comparison.among(differing, a.shadow_memory(), b.shadow_memory());
  for (size_t view = 0; view < differing.by_view.size(); ++view) {
    Values rest;
    const auto place = [](const Value& value) { return std::pair(value.offset, value.slot); };
    std::ranges::set_difference(differing.by_view[view], owed.by_view[view],
                                std::back_inserter(rest), {}, place, place);
    differing.by_view[view] = std::move(rest);
  }
  return differing;
}

std::string siding_of(const Judgement& a, const Judgement& b) {
  if (a.agrees() != b.agrees()) return cat("The shadow sides with ", a.agrees() ? 'A' : 'B', '.');
  return a.differs() && b.differs() ? "The shadow sides with neither."
                                    : "The shadow cannot tell whether both are valid.";
}

PairVerdict compare_memory(Subject a, const Capture& other, const std::string& input,
                           const Runner& runner) {
  Mismatch differing = a.comparison.compare(a.primary_memory(), other.outcome.after);
  if (differing.empty()) return {input.empty() ? PairKind::valid_variation : PairKind::same};
  Subject b = subject_of(other, runner);
  std::string remark = "No shadow could say whether this is more than rounding.";
  if (could_replay(a, runner) && could_replay(b, runner)) {
    const Judgement of_a = judge(a, a.primary_memory(), runner);
    const Judgement of_b = judge(b, b.primary_memory(), runner);
    if (!input.empty()) differing = not_owed_to_inputs(std::move(differing), a, b);
    remark = siding_of(of_a, of_b);
    if (differing.empty())
      return {PairKind::other_inputs,
              {},
              of_a.agrees() && of_b.agrees()
                  ? input
                  : cat(input, ". ", remark.substr(0, remark.size() - 1))};
    const bool is_one_program = a.launch().program->digest == b.launch().program->digest;
    if (of_a.agrees() && of_b.agrees()) {
      if (is_one_program || not_owed_to_inputs(differing, a, b).count() == differing.count())
        return {PairKind::valid_variation};
      remark = "The programs differ, and the shadow gives each its own result.";
    }
  } else if (!input.empty()) {
    return {PairKind::other_inputs, {}, input};
  }
  return {PairKind::parted,
          describe_mismatch(a.comparison, differing, a.primary_memory(), b.primary_memory()),
          remark};
}

}  // namespace

PairVerdict compare_runs(Capture a, Capture b, const Runner& runner) {
  if (a.launch.has_addresses() && b.launch.has_addresses()) {
    a = subject_of(std::move(a), runner).capture;
    b = subject_of(std::move(b), runner).capture;
    if (has_same_layout(a.launch, b.launch)) move_to_addresses_of(a.launch, b);
  }
  if (!has_same_layout(a.launch, b.launch))
    return {PairKind::other_inputs, {}, "the number or the sizes of the arguments"};
  const bool did_both_end = a.outcome.completed() && b.outcome.completed();
  if (did_both_end && a.outcome.after == b.outcome.after) return {PairKind::same};
  Subject subject = subject_of(a, runner);
  const std::string input = differing_input(subject, b.launch);
  if (did_both_end) return compare_memory(std::move(subject), b, input, runner);
  if (!input.empty()) return {PairKind::other_inputs, {}, input};
  if (a.outcome.completed() == b.outcome.completed()) return {PairKind::same};
  return {PairKind::parted,
          {},
          cat("In A the device ", describe(a.outcome), ", and in B it ", describe(b.outcome), '.')};
}

}  // namespace clshadow
