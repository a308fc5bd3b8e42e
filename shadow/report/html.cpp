#include <algorithm>
#include <span>

#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/pictures.h"
#include "shadow/report/templates.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

constexpr std::string_view kMarked = R"(class="marked")";
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>clshadow report</title>
)";

std::string text_in(std::string_view name, std::string_view text,
                    std::string_view attributes = "") {
  return element(name, escaped(text), attributes);
}

// Messages put names between backquotes.
std::string prose(std::string_view name, std::string_view text) {
  if (std::ranges::count(text, '`') % 2 != 0) return text_in(name, text);
  std::string html;
  bool is_code = false;
  for (const std::string_view part : split(text, '`')) {
    html += is_code ? text_in("code", part) : escaped(part);
    is_code = !is_code;
  }
  return element(name, html);
}

std::string section(std::string_view title, const std::string& content) {
  return content.empty() ? "" : element("section", prose("h3", title) + content);
}

std::string bullets(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += prose("li", item);
  return html.empty() ? "" : element("ul", html);
}

std::string fact(std::string_view name, std::string_view value) {
  return value.empty() ? "" : text_in("dt", name) + text_in("dd", value);
}

std::string side_by_side(const std::vector<ValueDifference>& values, bool mark_differences) {
  std::string rows = "<tr><th>value</th><th>primary</th><th>shadow</th></tr>";
  for (const ValueDifference& value : values)
    rows += element(
        "tr",
        text_in("td", value.path) + text_in("td", value.primary) + text_in("td", value.shadow),
        mark_differences && value.primary != value.shadow ? kMarked : "");
  return values.empty() ? "" : element("table", rows, mark_differences ? R"(class="window")" : "");
}

std::string local_memory_panel(const LocalMemory& memory, uint32_t dimensions) {
  std::vector<std::string> parts;
  parts.reserve(memory.variables.size());
  for (const LocalVariable& variable : memory.variables)
    parts.push_back(cat('`', variable.name, "` ", counted(variable.bytes, "byte")));
  if (parts.empty()) return {};
  std::string text = cat(join(parts, ", "), ". In all");
  if (memory.primary_bytes) text += cat(' ', *memory.primary_bytes, " on the primary,");
  if (memory.shadow_bytes) text += cat(' ', *memory.shadow_bytes, " on the shadow,");
  std::string html = prose("p", cat(text, " limit ", memory.limit_bytes, '.'));
  if (const auto& first = memory.first_difference)
    html += prose("p",
                  cat("First differs at line ", first->barrier_line, ", visit ", first->visit,
                      ", in group (", join(std::span(first->group).first(dimensions), ","), "):")) +
            side_by_side(first->window, true);
  return section("Local memory", html);
}

std::string printed_table(const std::vector<PrintedDifference>& lines) {
  std::string rows = "<tr><th>primary</th><th>shadow</th></tr>";
  for (const PrintedDifference& line : lines)
    rows += element(
        "tr", text_in("td", printed_text(line.primary)) + text_in("td", printed_text(line.shadow)));
  return lines.empty() ? "" : element("table", rows, R"(class="printed")");
}

std::string picture_row(const BufferDifference& buffer) {
  if (!buffer.pictures) return {};
  const auto figure = [&](std::string_view caption, const std::string& png) {
    return element("figure", cat("<img alt=\"", escaped(buffer.name), ": ", caption,
                                 R"(" src="data:image/png;base64,)", escaped(png), "\">",
                                 text_in("figcaption", caption)));
  };
  return section(cat("The image `", buffer.name, '`'),
                 element("div",
                         figure("primary", buffer.pictures->primary) +
                             figure("shadow", buffer.pictures->shadow) +
                             figure("difference", buffer.pictures->difference),
                         R"(class="pictures")"));
}

std::string location_list(const Finding& finding) {
  std::string items;
  for (const Location& location : finding.locations)
    if (!location.file.empty())
      items += element("li", cat(text_in("code", location_text(location), R"(class="place")"), ' ',
                                 text_in("code", trim(location.text))));
  return items.empty() ? "" : element("ul", items);
}

std::string panels(const Finding& finding) {
  std::string html;
  if (const auto& groups = finding.work_groups)
    html +=
        section("Work-groups", work_group_map(*groups, finding.range) +
                                   (groups->pattern.empty() ? "" : prose("p", groups->pattern)));
  std::string pictures;
  for (const BufferDifference& buffer : finding.buffers) pictures += picture_row(buffer);
  for (const BufferDifference& buffer : finding.buffers)
    html += section(cat('`', buffer.name, "` (argument ", buffer.arg, ", ", buffer.type, ')'),
                    difference_map(buffer) + side_by_side(buffer.first, false));
  return pictures +
         element("div", html + local_memory_panel(finding.local_memory, finding.range.dimensions),
                 R"(class="panels")");
}

std::string source_table(const Finding& finding) {
  std::string rows;
  uint32_t previous = 0;
  for (const SourceLine& line : finding.excerpt) {
    if (previous != 0 && line.number > previous + 1)
      rows += R"(<tr><td class="number">&hellip;</td><td></td></tr>)";
    rows += element("tr",
                    element("td", cat(line.number), R"(class="number")") + text_in("td", line.text),
                    std::ranges::count(finding.lines, line.number) > 0 ? kMarked : "");
    previous = line.number;
  }
  return rows.empty() ? "" : element("table", rows, R"(class="source")");
}

std::string call_list(const std::vector<Call>& calls) {
  std::string html;
  for (const Call& call : calls) {
    std::string frames;
    for (const Frame& frame : call.stack)
      frames += element("li", text_in("code", frame_text(frame)));
    html += text_in("p", call_text(call)) + element("ol", frames, R"(class="stack")");
  }
  return html;
}

std::string title_of(const Finding& finding) {
  return cat(is_warning(finding.cause) ? "warning: " : "",
             text_in("span", cause_name(finding.cause), R"(class="bad")"), " in ",
             text_in("code", finding.kernel.empty() ? subject_text(finding) : finding.kernel));
}

std::string article(const MergedFinding& merged, size_t number) {
  const Finding& finding = merged.finding;
  const Origin& origin = finding.origin;
  const std::string facts =
      cat(fact("seen in",
               cat(repeats_text(finding), " of ", counted(merged.processes, "process"),
                   "; shown is ", finding.launch ? cat("launch ", *finding.launch) : "a call",
                   " of ", origin.process.name)),
          fact("primary", origin.primary), fact("shadow", origin.shadow),
          fact("range", finding.launch ? range_text(finding.range) : ""),
          fact("options", finding.options),
          fact("capture", finding.capture.empty() ? "" : cat(merged.folder, '/', finding.capture)));
  return element(
      "article",
      cat(element("h2", title_of(finding)), prose("p", finding.headline), element("dl", facts),
          panels(finding), section("Printed", printed_table(finding.printed)),
          section("Source", location_list(finding) + source_table(finding)),
          section("Calls", call_list(finding.calls)),
          section("Evidence", bullets(finding.evidence)), section("Fix", prose("p", finding.fix)),
          element("details", "<summary>To silence it</summary>" + text_in("pre", finding.silence))),
      cat("id=\"finding-", number, '"'));
}

std::string page_header(const Report& report) {
  const Summary& total = report.total;
  const bool is_complete = report.is_complete();
  const bool passed = !total.fails() && is_complete && total.checked() > 0;
  const std::string verdict =
      cat(total.checked() == 0 && total.findings == 0 ? "nothing was checked"
                                                      : counted(total.findings, "finding"),
          total.warnings > 0 ? ", " + counted(total.warnings, "warning") : "",
          is_complete ? "" : ", incomplete");
  std::string links;
  for (size_t i = 0; report.findings.size() > 1 && i < report.findings.size(); ++i)
    links += element("li", element("a", title_of(report.findings[i].finding),
                                   cat("href=\"#finding-", i + 1, '"')));
  return element(
      "header",
      cat(element("h1", "clshadow: " +
                            text_in("span", verdict, passed ? "class=\"good\"" : "class=\"bad\"")),
          text_in("p", cat(total.checked(), " of ", counted(total.launches, "launch"),
                           " checked, in ", counted(report.processes, "process"), '.')),
          bullets(report.gaps), links.empty() ? "" : element("ol", links)));
}

}  // namespace

std::string as_html(const Report& report) {
  std::string page =
      cat(kHead, element("style", templates::report_css), "\n<body>\n", page_header(report), '\n');
  for (size_t i = 0; i < report.findings.size(); ++i)
    page += article(report.findings[i], i + 1) + '\n';
  return cat(page,
             element("footer", text_in("pre", summary_text(report.total)) +
                                   section("Notes", bullets(report.notes))),
             "\n</body>\n</html>\n");
}

}  // namespace clshadow
