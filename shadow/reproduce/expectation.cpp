#include "shadow/reproduce/expectation.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "shadow/judge/variation.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

using Numbers = std::vector<Number>;

constexpr int kSamples = 12;
constexpr size_t kMostStretches = 1024;
constexpr size_t kMostValues = size_t{1} << 16;

// As is_within in the test case's program.
bool is_within(Number got, Number expected, double tolerance) {
  if (std::isnan(got) || std::isnan(expected)) return std::isnan(got) && std::isnan(expected);
  if (got == expected) return tolerance > 0 || std::signbit(got) == std::signbit(expected);
  return std::isfinite(got) && std::isfinite(expected) && std::abs(got - expected) <= tolerance;
}

Numbers numbers_in(const Column& column, const Memory& memory) {
  const char* first = memory[column.allocation].data() + column.offset + column.slot.offset;
  Numbers numbers(column.length);
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = number_at(first + i * column.stride, column.slot);
  if (column.sorted)
    std::ranges::sort(
        numbers, [](Number a, Number b) { return !std::isnan(a) && (std::isnan(b) || a < b); });
  return numbers;
}

Column column_of(const View& view, const Slot& slot) {
  const uint64_t end = slot.offset + scalar_size(slot.scalar);
  const uint64_t length = view.size < end ? 0 : (view.size - end) / view.type.size + 1;
  return {view.name, view.allocation, view.offset, view.type.size, length, slot};
}

// Drops the values that this memory does not have within a share of their tolerance.
void keep_met(Column& column, const Memory& memory, double share) {
  if (column.expected.empty()) return;
  const Numbers numbers = numbers_in(column, memory);
  std::erase_if(column.expected, [&](const ExpectedValue& one) {
    return !is_within(numbers[one.index], one.value, one.tolerance * share);
  });
}

// Shows valid variations of the launch to an expectation, one at a time to bound the memory.
class Sampling {
 public:
  Sampling(const Subject& subject, const Runner& runner)
      : subject_(subject), variation_(subject, runner) {}

  // Marks for sorting the columns that another order of work-items rearranges.
  void find_unordered(std::vector<Column>& columns) {
    if (!subject_.model->facts().atomics_show_order) return;
    each_sample(&Variation::reordered, [&](const Memory& sample) {
      for (Column& column : columns) column.sorted = column.sorted || has_moved(column, sample);
    });
  }

  // A few samples show the scale of the variation, so values must stay well inside the tolerance.
  void keep_steady(std::vector<Column>& columns) {
    const auto narrow = [&](const Memory& sample) {
      for (Column& column : columns) keep_met(column, sample, 2.0 / 3);
    };
    if (subject_.model->facts().atomics_show_order) each_sample(&Variation::reordered, narrow);
    if (subject_.model->facts().computes_with_floats) each_sample(&Variation::perturbed, narrow);
  }

  // The column cut wherever no sample moved a value across, as between the buckets of a sort.
  std::vector<Column> stretches_of(Column column) {
    column.sorted = false;
    const Numbers reference = numbers_in(column, subject_.shadow_memory());
    std::vector<bool> crossed(column.length);
    each_sample(&Variation::reordered, [&](const Memory& sample) {
      const Numbers numbers = numbers_in(column, sample);
      const auto hash = [](Number number) {
        return std::hash<double>()(static_cast<double>(number));
      };
      uint64_t balance = 0;
      for (size_t i = 0; i < numbers.size(); ++i) {
        balance += hash(numbers[i]) - hash(reference[i]);
        if (balance != 0) crossed[i] = true;
      }
    });
    std::vector<Column> stretches;
    for (size_t start = 0, end = 1; end <= column.length; ++end) {
      if (crossed[end - 1]) continue;
      // A lone value may have stayed by chance.
      if (end - start > 1 && stretches.size() < kMostStretches)
        stretches.push_back({cat('(', column.argument, " + ", start, ')'), column.allocation,
                             column.offset + start * column.stride, column.stride, end - start,
                             column.slot, true});
      start = end;
    }
    return stretches;
  }

 private:
  void each_sample(std::optional<Memory> (Variation::*make)(int), const auto& use) {
    for (int i = 0; subject_.model->syntax() && !subject_.is_from_engine && i < kSamples &&
                    !variation_.exhausted();
         ++i)
      if (const std::optional<Memory> sample = (variation_.*make)(i)) use(*sample);
  }

  // A float sum only rounds differently in another order.
  [[nodiscard]] bool has_moved(const Column& column, const Memory& sample) const {
    const double share = is_floating(column.slot.scalar) ? 1e-3 : 0;
    return !std::ranges::equal(
        numbers_in(column, sample), numbers_in(column, subject_.shadow_memory()),
        [&](Number a, Number b) { return is_within(a, b, std::abs(b) * share); });
  }

  const Subject& subject_;
  Variation variation_;
};

// Half-way to the wrong value. The judge found that value over three times as far out as any valid
// run.
double tolerance_between(Number right, Number wrong, const Slot& slot, bool rounds) {
  if (!rounds && !slot.rounded) return 0;
  if (!std::isfinite(right)) return 0;
  if (!std::isfinite(wrong)) return std::numeric_limits<double>::infinity();
  const double half = std::abs(right - wrong) / 2;
  return is_floating(slot.scalar) ? half : std::floor(half);
}

// `wrong` holds elements, which mean nothing once the column is sorted.
void expect_wrong(Column& column, const Subject& subject, const std::vector<uint64_t>& wrong) {
  const Numbers right = numbers_in(column, subject.shadow_memory());
  const Numbers recorded = numbers_in(column, subject.primary_memory());
  const bool rounds = subject.model->facts().computes_with_floats;
  const auto add = [&](uint64_t i) {
    const double tolerance = tolerance_between(right[i], recorded[i], column.slot, rounds);
    if (column.expected.size() < kMostValues && !is_within(recorded[i], right[i], tolerance))
      column.expected.push_back({i, right[i], tolerance, recorded[i]});
  };
  if (!column.sorted) {
    for (const uint64_t element : wrong) add(element);
    return;
  }
  const Leniency leniency = subject.comparison.leniency.within(
      *std::ranges::find(subject.comparison.views, column.allocation, &View::allocation));
  for (size_t i = 0; i < right.size(); ++i)
    if (!leniency.accepts(right[i], recorded[i], column.slot, nullptr)) add(i);
}

void expect_written(Column& column, const Subject& subject) {
  const Numbers right = numbers_in(column, subject.shadow_memory());
  const Numbers before = numbers_in(column, memory_before(subject.launch()));
  const bool has_result = subject.capture.outcome.completed();
  const Numbers recorded = has_result ? numbers_in(column, subject.primary_memory())
                                      : Numbers(right.size(), Number(NAN));
  const Scalar scalar = column.slot.scalar;
  for (size_t i = 0; i < right.size() && column.expected.size() < kMostValues; ++i) {
    double tolerance = column.slot.rounded ? 1 : 0;
    if (is_floating(scalar) && subject.model->facts().computes_with_floats &&
        std::isfinite(right[i]))
      tolerance = std::max({std::abs(right[i]) / 1000, 8 * unit_in_last_place(right[i], scalar),
                            smallest_normal(scalar)});
    if (!is_within(before[i], right[i], 0) &&
        (!has_result || is_within(recorded[i], right[i], tolerance)))
      column.expected.push_back({i, right[i], tolerance, recorded[i]});
  }
}

Expectation expectation_of(std::vector<Column> columns, const Subject& subject) {
  std::erase_if(columns, [](const Column& column) { return column.expected.empty(); });
  return {std::move(columns), subject.model->facts().computes_with_floats};
}

}  // namespace

Expectation expect_fault(const Subject& subject, const Runner& runner) {
  std::vector<Column> columns;
  std::vector<std::vector<uint64_t>> wrong;
  for (size_t i = 0; i < subject.wrong.by_view.size(); ++i) {
    const View& view = subject.comparison.views[i];
    std::map<uint32_t, std::vector<uint64_t>> by_slot;
    for (const Value& value : subject.wrong.by_view[i])
      by_slot[value.slot].push_back(value.offset / view.type.size);
    for (auto& [slot, elements] : by_slot) {
      columns.push_back(column_of(view, view.type.slots[slot]));
      columns.back().sorted = view.rule && view.rule->unordered;
      wrong.push_back(std::move(elements));
    }
  }
  Sampling sampling(subject, runner);
  sampling.find_unordered(columns);
  for (size_t i = 0; i < wrong.size(); ++i) {
    expect_wrong(columns[i], subject, wrong[i]);
    if (!columns[i].sorted || !columns[i].expected.empty()) continue;
    // The right values are all there, so some must be in the wrong part.
    for (Column& stretch : sampling.stretches_of(columns[i])) {
      expect_wrong(stretch, subject, {});
      columns.push_back(std::move(stretch));
    }
  }
  sampling.keep_steady(columns);
  return expectation_of(std::move(columns), subject);
}

Expectation expect_output(const Subject& subject, const Runner& runner) {
  std::vector<Column> columns;
  for (const View& view : subject.comparison.views)
    if (!(view.rule && view.rule->ignore))
      for (const Slot& slot : view.type.slots) columns.push_back(column_of(view, slot));
  Sampling sampling(subject, runner);
  sampling.find_unordered(columns);
  for (Column& column : columns) expect_written(column, subject);
  sampling.keep_steady(columns);
  return expectation_of(std::move(columns), subject);
}

Expectation met_by(const Memory& memory, Expectation expectation) {
  for (Column& column : expectation.columns) keep_met(column, memory, 1);
  return expectation;
}

bool shows_fault(const Memory& memory, const Expectation& expectation) {
  return expectation.count() - met_by(memory, expectation).count() > expectation.strays();
}

}  // namespace clshadow
