#include "shadow/diagnose/verdict.h"

#include <gtest/gtest.h>

#include <functional>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

// "miscompile", "matched in part", "inconclusive: chaotic" or "skipped: no-output".
std::string verdict_text(const Evidence& evidence) {
  const Verdict verdict = reach_verdict(evidence);
  switch (verdict.kind) {
    case Verdict::Kind::matched: return verdict.is_partial ? "matched in part" : "matched";
    case Verdict::Kind::finding: return std::string(cause_name(verdict.cause));
    case Verdict::Kind::inconclusive: return cat("inconclusive: ", doubt_name(verdict.doubt));
    default: return cat("skipped: ", skip_text(verdict.skip).name);
  }
}

struct VerdictRow {
  const char* about;
  std::function<void(Evidence&)> change;
  const char* verdict;
};

void expect_verdicts(const Evidence& start, const std::vector<VerdictRow>& rows) {
  for (const VerdictRow& row : rows) {
    Evidence evidence = start;
    row.change(evidence);
    EXPECT_EQ(verdict_text(evidence), row.verdict) << row.about;
  }
}

Evidence against_the_driver() {
  return {.observation = {.symptom = Symptom::outputs_differ},
          .kernel = {.coverage = {.clears_kernel = true}},
          .opinion = {.confirms_shadow = true},
          .repetition = {Answer::yes}};
}

TEST(Verdict, NoEvidenceIsNoMatch) { EXPECT_EQ(verdict_text({}), "skipped: no-output"); }

TEST(Verdict, TheDriverIsBlamedOnlyOnEveryGround) {
  expect_verdicts(
      against_the_driver(),
      {{"all grounds", [](Evidence&) {}, "miscompile"},
       {"a writer was not audited",
        [](Evidence& e) {
          e.kernel.coverage = {99, 100};
        },
        "unknown"},
       {"no second opinion", [](Evidence& e) { e.opinion = {}; }, "unknown"},
       {"no device", [](Evidence& e) { e.repetition = {}; }, "unknown"},
       {"it does not repeat", [](Evidence& e) { e.repetition = {Answer::no}; }, "unknown"},
       {"gross but unmeasured", [](Evidence& e) { e.observation.is_unmeasured = true; }, "unknown"},
       {"the kernel's likeliest fault comes first",
        [](Evidence& e) {
          e.kernel.faults = {{Cause::data_race}, {Cause::out_of_bounds}};
        },
        "out-of-bounds"}});
}

TEST(Verdict, ADifferenceIsExcusedOnlyForAReason) {
  expect_verdicts(against_the_driver(),
                  {{"the shadow is overruled",
                    [](Evidence& e) { e.opinion = {.clears_primary = true}; }, "matched"},
                   {"runs on both sides", [](Evidence& e) { e.opinion.clears_primary = true; },
                    "inconclusive: shadow-disputed"},
                   {"a run shares only some values",
                    [](Evidence& e) { e.opinion.dissenters = {"other"}; }, "miscompile"},
                   {"another writer, but it repeats",
                    [](Evidence& e) { e.observation.is_contended = true; }, "miscompile"},
                   {"another writer",
                    [](Evidence& e) {
                      e.observation.is_contended = true;
                      e.repetition = {};
                    },
                    "inconclusive: concurrent-write"},
                   {"a rare order that repeats",
                    [](Evidence& e) { e.observation.may_be_a_rare_order = true; }, "miscompile"},
                   {"a rare order",
                    [](Evidence& e) {
                      e.observation.may_be_a_rare_order = true;
                      e.repetition = {Answer::no};
                    },
                    "inconclusive: atomic-order"},
                   {"chaos", [](Evidence& e) { e.observation.doubt = Doubt::chaotic; },
                    "inconclusive: chaotic"},
                   {"addresses", [](Evidence& e) { e.kernel.doubt = Doubt::addresses; },
                    "inconclusive: addresses"},
                   {"agreement in turns", [](Evidence& e) { e.in_turns = {Answer::no}; },
                    "inconclusive: atomic-order"},
                   {"a difference in turns settles the doubt",
                    [](Evidence& e) {
                      e.observation.doubt = Doubt::atomic_order;
                      e.in_turns = {Answer::yes};
                    },
                    "miscompile"}});
}

TEST(Verdict, AgreementIsAMatchUnlessTheKernelIsAtFault) {
  expect_verdicts(
      {.observation = {.symptom = Symptom::outputs_agree}},
      {{"whole", [](Evidence&) {}, "matched"},
       {"a slice", [](Evidence& e) { e.observation.is_partial = true; }, "matched in part"},
       {"a write to a margin, where memory was left out",
        [](Evidence& e) { e.kernel.may_lack_memory = true; }, "skipped: svm-pointers"},
       {"a hidden race", [](Evidence& e) { e.kernel.faults = {{Cause::data_race}}; },
        "data-race"}});
}

TEST(Verdict, ALaunchThatFailedIsSkippedUnlessThatIsExplained) {
  using Status = Outcome::Status;
  expect_verdicts({.observation = {Symptom::shadow_failed, Status::crashed}},
                  {{"a crash", [](Evidence&) {}, "skipped: shadow-crashed"},
                   {"a timeout", [](Evidence& e) { e.observation.failure = Status::timed_out; },
                    "skipped: shadow-timeout"},
                   {"another run has the primary's result",
                    [](Evidence& e) { e.opinion.clears_primary = true; }, "matched"},
                   {"a fault", [](Evidence& e) { e.kernel.faults = {{Cause::barrier_divergence}}; },
                    "barrier-divergence"}});
  expect_verdicts(
      {.observation = {Symptom::primary_failed, Status::failed}},
      {{"once", [](Evidence&) {}, "skipped: primary-failed"},
       {"the application ended", [](Evidence& e) { e.observation.failure = Status::lost; },
        "skipped: unfinished"},
       {"each time, and not audited", [](Evidence& e) { e.repetition = {Answer::yes}; },
        "unknown"}});
}

}  // namespace
}  // namespace clshadow
