#include "shadow/judge/judge_printed.h"

#include "shadow/compare/printed.h"
#include "shadow/judge/variation.h"

namespace clshadow {
namespace {

PrintingRules rules_for(const Subject& subject) {
  const KernelFacts& facts = subject.model->facts();
  const bool is_unread = !subject.model->syntax();
  return {facts.computes_with_floats, facts.prints_addresses || is_unread,
          facts.prints_parts_of_lines || is_unread};
}

}  // namespace

bool print_alike(const Subject& subject, const std::string& a, const std::string& b) {
  return compare_printed(a, b, rules_for(subject)).empty();
}

std::vector<PrintedDifference> judge_printed(const Subject& subject, const std::string& candidate,
                                             const Runner& runner) {
  constexpr int kSamples = 24;
  const PrintingRules rules = rules_for(subject);
  auto differences = compare_printed(candidate, subject.shadow.printed, rules);
  Variation variation(subject, runner);
  std::vector<std::string> samples;
  for (int i = 0; rules.rounds && i < kSamples && !differences.empty() && !variation.exhausted();
       ++i) {
    if (!variation.perturbed(i)) continue;
    // Rounding may also decide which lines there are.
    if (print_alike(subject, candidate, samples.emplace_back(variation.last_printed()))) return {};
    if (i % 4 == 3)
      differences = compare_printed(candidate, subject.shadow.printed, rules, samples);
  }
  return differences;
}

}  // namespace clshadow
