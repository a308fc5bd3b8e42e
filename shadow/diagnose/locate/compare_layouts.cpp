// Asks each device for the size, alignment and offsets of the structs that the kernel uses.

#include "shadow/diagnose/locate/experiments.h"
#include "shadow/diagnose/wording.h"
#include "shadow/model/text.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/source/portable.h"

namespace clshadow {

Probed compare_layouts(const Subject& subject, const Runner& runner) {
  const Syntax* syntax = subject.model->syntax();
  if (!syntax) return {};
  std::vector<RecordLayout> records;
  std::vector<std::pair<std::string, Place>> questions;
  for (const Layout& layout : syntax->layouts) {
    if (!layout.record || layout.record->name.empty() || layout.record->fields.empty()) continue;
    const RecordLayout& record = records.emplace_back(*layout.record);
    questions.emplace_back(cat("The size of `", record.name, '`'), record.place);
    questions.emplace_back(cat("The alignment of `", record.name, '`'), record.place);
    for (const RecordLayout::Field& field : record.fields)
      questions.emplace_back(cat("The offset of `", field.name, "` in `", record.name, '`'),
                             record.place);
  }
  if (records.empty()) return {};

  const Launch probe = with_output({.kernel = kLayoutKernel,
                                    .program = program_of(layout_probe(*syntax, records)),
                                    .primary = subject.launch().primary},
                                   questions.size());
  const auto primary = output_words(runner.on_primary(subject, probe).outcome);
  const auto shadow = output_words(runner.on_shadow(subject, probe).outcome);
  if (primary.empty() || shadow.empty()) return {};
  if (primary == shadow) return {.facts = {"Both devices lay the kernel's structs out alike."}};
  Probed found;
  std::vector<Place> places;
  for (size_t i = 0; i < questions.size() && places.size() < 4; ++i) {
    if (primary[i] == shadow[i]) continue;
    found.symptoms.push_back(cat(questions[i].first, " (", questions[i].second.text(), ") is ",
                                 primary[i], " on the application's device and ", shadow[i],
                                 " on the shadow."));
    places.push_back(questions[i].second);
  }
  found.places = std::move(places);
  return found;
}

}  // namespace clshadow
