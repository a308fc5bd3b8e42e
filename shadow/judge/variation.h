#pragma once

#include <optional>

#include "shadow/judge/sample_source.h"
#include "shadow/replay/subject.h"

namespace clshadow {

// Makes valid results by running rewritten forms of the kernel on the shadow.
class Variation : public SampleSource {
 public:
  Variation(const Subject& subject, const Runner& runner);

  std::optional<Memory> reordered(int sample) override;
  std::optional<Memory> perturbed(int sample) override;
  std::optional<Memory> with_liberties(int sample) override;
  [[nodiscard]] bool exhausted() const override { return failures_ >= 6 || !runner_.has_time(); }
  [[nodiscard]] std::string problem() const override { return problem_; }
  [[nodiscard]] const std::string& last_printed() const { return last_printed_; }

 private:
  std::optional<Memory> run(SharedProgram program, ControlHeader header);

  const Subject& subject_;
  const Runner& runner_;
  ControlHeader sampler_errors_;
  SharedProgram reorderable_;
  std::string last_printed_;
  int failures_ = 0;
  bool liberties_failed_ = false;
  std::string problem_ = "the time ran out";
};

}  // namespace clshadow
