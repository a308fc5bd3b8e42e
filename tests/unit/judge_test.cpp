#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "shadow/judge/explain_differences.h"

namespace clshadow {
namespace {

using Floats = std::vector<float>;

constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();
constexpr float kEndless = std::numeric_limits<float>::infinity();

template <class T>
Memory one_buffer(const std::vector<T>& values) {
  return {
      Blob(std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)))};
}

// Gives each list of results round and round. With an empty list, those runs fail.
class ListedSamples : public SampleSource {
 public:
  std::optional<Memory> reordered(int sample) override { return next(orders, sample); }
  std::optional<Memory> perturbed(int sample) override { return next(roundings, sample); }
  std::optional<Memory> with_liberties(int sample) override {
    return liberties.empty() ? std::nullopt : next(liberties, sample);
  }
  [[nodiscard]] bool exhausted() const override { return failed_; }
  [[nodiscard]] std::string problem() const override { return "no such run"; }

  std::vector<Memory> orders;
  std::vector<Memory> roundings;
  std::vector<Memory> liberties;

 private:
  std::optional<Memory> next(const std::vector<Memory>& list, int sample) {
    failed_ = list.empty();
    if (failed_) return std::nullopt;
    return list[static_cast<size_t>(sample) % list.size()];
  }

  bool failed_ = false;
};

// A launch with one buffer.
struct Situation {
  Scalar scalar = Scalar::f32;
  Leniency leniency{.ulps = 4};
  bool is_exact = false;
  bool has_types = true;
  bool order_is_open = false;
};

Judgement judged(const Situation& situation, const Memory& reference, const Memory& candidate,
                 ListedSamples& samples) {
  const Comparison comparison{{{.size = reference[0].size(),
                                .type = scalar_type(situation.scalar),
                                .is_exact = situation.is_exact,
                                .is_typed = situation.has_types}},
                              situation.leniency};
  const KernelFacts facts{.parameters = {{}}, .computes_with_floats = situation.leniency.ulps > 0};
  const Memory before{Blob(std::string(reference[0].size(), '\0'))};
  return explain_differences(
      {comparison, before, reference, facts, situation.has_types, situation.order_is_open},
      candidate, comparison.compare(candidate, reference), samples);
}

std::string outcome_of(const Judgement& judgement) {
  if (judgement.agrees()) return "agrees";
  if (judgement.doubt != Doubt::none) return std::string(doubt_name(judgement.doubt));
  return judgement.unmeasured ? "wrong, unmeasured" : "wrong";
}

constexpr Situation kFiniteOnly{.leniency = {.ulps = 4, .finite_only = true}};
constexpr Situation kExact{.is_exact = true};

struct OneValue {
  const char* about;
  Situation situation;
  float reference;
  float candidate;
  Floats roundings;
  Floats liberties;
  const char* outcome;
};

TEST(Judge, OneValueNeedsAWitness) {
  constexpr float kNext = 1 + 0x1p-23F;
  const std::vector<OneValue> rows{
      {"a few ULP", {}, 1, kNext, {}, {}, "agrees"},
      {"a few ULP in an exact value", kExact, 1, kNext, {1}, {}, "wrong"},
      {"an inexact value beside exact ones", kExact, 1, kNext, {1 - 0x1p-24F}, {}, "agrees"},
      {"moved a third as far", {}, 1, 1.002F, {0.999F}, {}, "agrees"},
      {"moved less", {}, 1, 1.002F, {0.9999F}, {}, "wrong"},
      {"NaN that rounding gives", {}, 0, kNotANumber, {1e-4F, kNotANumber}, {}, "agrees"},
      {"NaN that no run gives", {}, 1, kNotANumber, {1.1F}, {}, "wrong"},
      {"huge beside NaN", {}, 0, 1e30F, {1e-4F, kNotANumber}, {}, "wrong"},
      {"huge beside infinity", {}, 5, 1e30F, {5.001F, kEndless}, {}, "wrong"},
      {"small where the shadow has NaN", {}, kNotANumber, 0, {3e-4F, 5e-4F}, {}, "agrees"},
      {"huge where the shadow has NaN", {}, kNotANumber, 1e30F, {3e-4F, 5e-4F}, {}, "wrong"},
      {"a number where all runs have NaN", {}, kNotANumber, 1, {kNotANumber}, {}, "wrong"},
      {"NaN from finite values", kFiniteOnly, 2, kNotANumber, {2}, {2}, "wrong"},
      {"anything for the shadow's NaN", kFiniteOnly, kNotANumber, 7, {}, {}, "agrees"},
      {"anything for a strict run's NaN", kFiniteOnly, 0, 7, {kNotANumber}, {}, "agrees"},
      {"NaN that fmax let through", kFiniteOnly, 0, kNotANumber, {0}, {kNotANumber}, "agrees"},
      {"a number where fmax met NaN", kFiniteOnly, 0, 7, {0}, {kNotANumber}, "wrong"},
      {"the branch that a test for NaN guards", kFiniteOnly, 0, 7, {0}, {7}, "agrees"},
      {"neither branch", kFiniteOnly, 0, 3, {0}, {7}, "wrong"},
      {"chaotic", {}, 1, 2, {1.1F}, {}, "chaotic"},
      {"far beyond chaos", {}, 1, 1000, {1.1F}, {}, "wrong"},
      {"unmeasured and close", {}, 1, 1.001F, {}, {}, "not-measured"},
      {"unmeasured and gross", {}, 1, 1.5F, {}, {}, "wrong, unmeasured"},
      {"unmeasured NaN", {}, 1, kNotANumber, {}, {}, "wrong, unmeasured"},
  };
  for (const OneValue& row : rows) {
    ListedSamples samples;
    for (const float value : row.roundings) samples.roundings.push_back(one_buffer<float>({value}));
    for (const float value : row.liberties) samples.liberties.push_back(one_buffer<float>({value}));
    EXPECT_EQ(outcome_of(judged(row.situation, one_buffer<float>({row.reference}),
                                one_buffer<float>({row.candidate}), samples)),
              row.outcome)
        << row.about;
  }
}

TEST(Judge, ANeighboursNanIsNoWitness) {
  ListedSamples samples;
  samples.roundings = {one_buffer<float>({kNotANumber, 2})};
  const Judgement judgement = judged(kFiniteOnly, one_buffer<float>({kNotANumber, 2}),
                                     one_buffer<float>({5, kNotANumber}), samples);
  ASSERT_EQ(judgement.wrong.count(), 1);
  EXPECT_EQ(judgement.wrong.by_view[0][0].offset, 4);
}

TEST(Judge, TakesNoMoreSamplesThanItNeeds) {
  ListedSamples samples;
  samples.roundings = {one_buffer<float>({1}), one_buffer<float>({1.001F})};
  EXPECT_EQ(judged({}, one_buffer<float>({1}), one_buffer<float>({1}), samples).samples, 0);
  EXPECT_EQ(judged({}, one_buffer<float>({1}), one_buffer<float>({1.002F}), samples).samples, 2);
}

TEST(Judge, AnotherOrderMayPermuteButNotChange) {
  constexpr Situation kAppended{.scalar = Scalar::i32, .leniency = {}, .order_is_open = true};
  ListedSamples samples;
  samples.orders = {one_buffer<int>({2, 3, 4, 1})};
  const Memory reference = one_buffer<int>({1, 2, 3, 4});
  EXPECT_EQ(outcome_of(judged(kAppended, reference, one_buffer<int>({4, 1, 3, 2}), samples)),
            "agrees");
  EXPECT_EQ(outcome_of(judged(kAppended, reference, one_buffer<int>({4, 1, 3, 3}), samples)),
            "wrong");
}

template <class T>
Memory series(const auto& value_at) {
  std::vector<T> values;
  for (int i = 0; i < 64; ++i) values.push_back(static_cast<T>(value_at(i)));
  return one_buffer(values);
}

TEST(Judge, WithoutSamplesOnlyWhatCouldBeValidStaysInDoubt) {
  constexpr Situation kWords{.scalar = Scalar::u32, .has_types = false};
  constexpr Situation kUnordered{.order_is_open = true};
  const auto wave = [](double factor, double offset = 0) {
    return [=](int i) { return std::sin(i + 0.5) * factor + offset; };
  };
  const auto count = [](int start, int step = 1) {
    return [=](int i) { return start + i * step; };
  };
  const auto one_stray = [&](int i) { return i == 9 ? 50 : wave(1.0001)(i); };
  const auto one_wrong = [&](int i) { return i == 9 ? 50 : wave(1)(i); };
  const auto every_other = [&](int i) { return wave(i % 2 == 0 ? 2 : 1)(i); };
  const Memory floats = series<float>(wave(1));
  const std::vector<std::tuple<const char*, Situation, Memory, Memory, const char*>> rows{
      {"rounding", {}, floats, series<float>(wave(1, 1e-3)), "not-measured"},
      {"a stray amid rounding", {}, floats, series<float>(one_stray), "not-measured"},
      {"one wrong value", {}, floats, series<float>(one_wrong), "wrong, unmeasured"},
      {"scaled", {}, floats, series<float>(wave(1.2)), "wrong, unmeasured"},
      {"in another order", kUnordered, series<float>(count(1)), series<float>(count(64, -1)),
       "not-measured"},
      {"in no order", kUnordered, floats, series<float>(wave(2)), "wrong, unmeasured"},
      {"rounded integers",
       {.scalar = Scalar::i32},
       series<int>(count(0)),
       series<int>(count(1)),
       "not-measured"},
      {"other integers",
       {.scalar = Scalar::i32},
       series<int>(count(0)),
       series<int>(count(9)),
       "wrong, unmeasured"},
      {"words of floats", kWords, floats, series<float>(wave(1.0001)), "no-types"},
      {"words of doubles", kWords, series<double>(wave(1)), series<double>(wave(1 + 1e-12)),
       "no-types"},
      {"words of pixels", kWords, series<uint8_t>(count(9)), series<uint8_t>(count(10)),
       "no-types"},
      {"words of wrong floats", kWords, floats, series<float>(wave(4)), "wrong, unmeasured"},
      {"words, every other wrong", kWords, floats, series<float>(every_other), "wrong, unmeasured"},
      {"words of wrong doubles", kWords, series<double>(wave(1)), series<double>(wave(1.5)),
       "wrong, unmeasured"},
      {"words of wrong integers", kWords, series<int>(count(2000)), series<int>(count(2001)),
       "wrong, unmeasured"},
  };
  for (const auto& [about, situation, reference, candidate, outcome] : rows) {
    ListedSamples none;
    EXPECT_EQ(outcome_of(judged(situation, reference, candidate, none)), outcome) << about;
  }
}

}  // namespace
}  // namespace clshadow
