#include "shadow/replay/local_size.h"

#include "shadow/source/instrument/probes.h"
#include "shadow/source/portable.h"

namespace clshadow {
namespace {

std::optional<Triple> ask(const Subject& subject, const Runner& runner, const Launch& probe) {
  const std::vector<uint32_t> words =
      output_words(runner.on_primary(subject, with_output(probe, 3)).outcome);
  if (words.empty() || volume({words[0], words[1], words[2]}) == 0) return std::nullopt;
  return Triple{words[0], words[1], words[2]};
}

}  // namespace

std::optional<Triple> probe_local_size(const Subject& subject, const Runner& runner) {
  const Syntax* syntax = subject.capture.outcome.completed() ? subject.model->probeable() : nullptr;
  if (syntax)
    if (auto size = ask(subject, runner, subject.with(program_of(local_size_probe(*syntax)))))
      return size;
  const Unit plain{.source =
                       "__kernel void sizes(__global uint* out) {\n"
                       "  for (uint d = 0; d < 3; ++d) out[d] = get_local_size(d);\n}\n"};
  return ask(subject, runner,
             {.kernel = "sizes",
              .program = program_of(plain),
              .primary = subject.launch().primary,
              .range = subject.launch().range});
}

}  // namespace clshadow
