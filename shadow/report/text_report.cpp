#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/text_view.h"

namespace clshadow {

std::string overview_text(const Report& report) {
  std::string text = cat(summary_text(report.total), "\n  processes     ", report.processes);
  for (const MergedFinding& merged : report.findings)
    text += listing_row(merged.finding, cat(", seen in ", repeats_text(merged.finding), " of ",
                                            counted(merged.processes, "process")));
  for (const std::string& gap : report.gaps) text += cat("\n  incomplete    ", gap);
  return printable(text);
}

std::string as_text(const Report& report) {
  std::string text;
  for (const MergedFinding& merged : report.findings)
    text += cat(finding_text(merged.finding, merged.folder), "\n\n");
  for (const std::string& note : report.notes) text += cat("note: ", note, '\n');
  return plain_text(cat(text, overview_text(report), '\n'));
}

}  // namespace clshadow
