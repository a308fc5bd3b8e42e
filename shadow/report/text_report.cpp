#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/text_view.h"

namespace clshadow {

std::string as_text(const Report& report) {
  std::string text;
  for (const MergedFinding& merged : report.findings)
    text += cat(finding_text(merged.finding, merged.folder), "\n\n");
  for (const std::string& note : report.notes) text += cat("note: ", note, '\n');
  return plain_text(cat(text, overview_text(report), '\n'));
}

}  // namespace clshadow
