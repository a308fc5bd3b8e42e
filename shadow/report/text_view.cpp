#include "shadow/report/text_view.h"

#include <algorithm>
#include <span>

#include "shadow/model/doubt.h"
#include "shadow/model/host_gap.h"
#include "shadow/model/skip.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::string row(std::string_view label, std::string_view text) {
  constexpr size_t kLabelWidth = 14;
  return cat("\n  ", label, std::string(kLabelWidth - std::min(label.size(), kLabelWidth - 1), ' '),
             replace_all(std::string(text), "\n", " "));
}

std::string sizes_text(const Triple& sizes, uint32_t dimensions, std::string_view separator) {
  return join(std::span(sizes).first(dimensions), separator);
}

std::string value_text(const ValueDifference& value) {
  return cat(value.path, ": primary ", value.primary, ", shadow ", value.shadow);
}

std::string buffer_rows(const BufferDifference& buffer) {
  std::string text =
      row("differs", cat('`', buffer.name, "` (argument ", buffer.arg, ", ", buffer.type,
                         "): ", buffer.differing, " of ", counted(buffer.elements, "element")));
  for (size_t i = 0; i < std::min<size_t>(buffer.first.size(), 4); ++i)
    text += row("", "  " + value_text(buffer.first[i]));
  return text;
}

std::string printed_rows(const std::vector<PrintedDifference>& lines) {
  constexpr size_t kMostShown = 4;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMostShown); ++i)
    text += row(i == 0 ? "printed" : "", "primary: " + printed_text(lines[i].primary)) +
            row("", "shadow:  " + printed_text(lines[i].shadow));
  return text;
}

std::string group_row(const WorkGroups& groups, uint32_t dimensions) {
  constexpr size_t kMostShown = 6;
  if (groups.ids.empty()) return row("work-groups", cat(groups.total, " in the launch"));
  std::vector<std::string> ids;
  for (size_t i = 0; i < std::min(groups.ids.size(), kMostShown); ++i)
    ids.push_back(cat('(', sizes_text(groups.ids[i], dimensions, ","), ')'));
  return row("work-groups", cat(groups.pattern, groups.pattern.empty() ? "" : ": ", join(ids, " "),
                                groups.ids.size() > kMostShown ? " ..." : "", " (", groups.total,
                                " in the launch)"));
}

std::string local_memory_rows(const LocalMemory& memory) {
  // The variables of a program that could not be read are not known.
  if (memory.variables.empty() && memory.primary_bytes.value_or(0) == 0)
    return row("local memory", memory.primary_bytes ? "none" : "none is known");
  std::vector<std::string> parts;
  for (const LocalVariable& variable : memory.variables)
    parts.push_back(cat('`', variable.name, "` ", counted(variable.bytes, "byte"),
                        variable.is_argument ? " (argument)" : ""));
  std::string text =
      row("local memory", parts.empty() ? "no variable is known" : join(parts, ", "));
  text +=
      row("", cat("in all ",
                  memory.primary_bytes ? cat(*memory.primary_bytes, " bytes on the primary")
                                       : "unknown on the primary",
                  " (limit ", memory.limit_bytes, ')',
                  memory.shadow_bytes ? cat(", ", *memory.shadow_bytes, " on the shadow") : ""));
  if (const auto& first = memory.first_difference) {
    const auto value = std::ranges::find(first->window, first->index, &ValueDifference::index);
    text +=
        row("", cat("first differs at line ", first->barrier_line, ", visit ", first->visit,
                    ", in ", value == first->window.end() ? first->variable : value_text(*value)));
  }
  return text;
}

std::string excerpt_rows(const Finding& finding) {
  std::string text;
  uint32_t previous = 0;
  for (const SourceLine& line : finding.excerpt) {
    if (trim(line.text).empty()) continue;
    const std::string number = cat(line.number);
    const bool marked = std::ranges::count(finding.lines, line.number) > 0;
    if (previous != 0 && line.number > previous + 2) text += row("", "  ...");
    text += row(previous == 0 ? "source" : "",
                cat(marked ? '>' : ' ', std::string(4 - std::min<size_t>(number.size(), 4), ' '),
                    number, " | ", line.text));
    previous = line.number;
  }
  return text;
}

// The excerpt has the lines of the program's own text.
std::string location_rows(const Finding& finding) {
  std::string text;
  for (const Location& location : finding.locations)
    if (!location.file.empty())
      text +=
          row(text.empty() ? "at" : "", cat(location_text(location), ": ", trim(location.text)));
  return text;
}

std::string unchecked_row(const Summary& summary, const std::string& reason) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> kernels;
  for (const auto& [key, one] : summary.unchecked)
    if (one.reason == reason && !one.kernel.empty())
      kernels.push_back(
          cat('`', one.kernel, "` (", one.launches, ", first at launch ", one.first_launch, ')'));
  if (kernels.size() > kMostShown) {
    kernels[kMostShown] = cat("and ", kernels.size() - kMostShown, " more");
    kernels.resize(kMostShown + 1);
  }
  return kernels.empty() ? "" : row("", "in " + join(kernels, ", "));
}

std::string launch_rows(const Finding& finding) {
  constexpr size_t kLongestOptions = 400;
  if (finding.in_host) return finding.launch ? row("range", range_text(finding.range)) : "";
  std::string text = row("primary", finding.origin.primary) + row("shadow", finding.origin.shadow) +
                     row("range", range_text(finding.range));
  if (!finding.options.empty())
    text += row("options", cat(finding.options.substr(0, kLongestOptions),
                               finding.options.size() > kLongestOptions ? " ..." : ""));
  for (const BufferDifference& buffer : finding.buffers) text += buffer_rows(buffer);
  text += printed_rows(finding.printed);
  if (finding.cause == Cause::non_finite) return text;
  if (finding.work_groups) text += group_row(*finding.work_groups, finding.range.dimensions);
  return text + local_memory_rows(finding.local_memory);
}

std::string call_rows(const Call& call) {
  constexpr size_t kMostShown = 8;
  std::string text = row("call", call_text(call));
  for (size_t i = 0; i < std::min(call.stack.size(), kMostShown); ++i)
    text += row("", "  from " + frame_text(call.stack[i]));
  return call.stack.size() > kMostShown ? text + row("", "  ...") : text;
}

std::string sampling_text(const std::string& kernel, const KernelCoverage& sampling) {
  std::string text = cat('`', kernel, "`: ", sampling.whole, " of ",
                         counted(sampling.launches, "launch"), " compared whole");
  if (sampling.whole == sampling.launches) return text;
  const auto one_in = static_cast<uint64_t>(1 / sampling.could_miss());
  return one_in < 2
             ? cat(text, "; even a common fault may have been missed")
             : cat(text, "; a fault rarer than 1 launch in ", one_in, " may have been missed");
}

// The kernels of which least is known come first.
std::string sampling_rows(const Summary& summary) {
  constexpr size_t kMostRows = 8;
  std::vector<std::pair<std::string, KernelCoverage>> kernels(summary.sampled.begin(),
                                                              summary.sampled.end());
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const auto& one) { return one.second.could_miss(); });
  std::string text;
  for (size_t i = 0; i < std::min(kernels.size(), kMostRows); ++i)
    text += row(i == 0 ? "sampled" : "", sampling_text(kernels[i].first, kernels[i].second));
  if (kernels.size() > kMostRows)
    text += row("", cat("and ", counted(kernels.size() - kMostRows, "kernel"),
                        " covered at least as well"));
  return text;
}

}  // namespace

std::string call_text(const Call& call) {
  return call.status == 0 ? call.function : cat(call.function, ", which returned ", call.status);
}

std::string location_text(const Location& location) {
  return cat(location.file, ':', location.line);
}

std::string frame_text(const Frame& frame) {
  constexpr size_t kLongestName = 160;
  std::array<char, 16> digits{};
  const std::string_view offset(digits.data(),
                                std::to_chars(digits.begin(), digits.end(), frame.offset, 16).ptr);
  std::string place =
      frame.line > 0 ? cat(frame.file, ':', frame.line) : cat(frame.module, "+0x", offset);
  if (frame.function.empty()) return place;
  return cat(frame.function.substr(0, kLongestName),
             frame.function.size() > kLongestName ? "... (" : " (", place, ')');
}

std::string subject_text(const Finding& finding) {
  return replace_all(finding.kernel.empty() && !finding.calls.empty()
                         ? finding.calls.back().function
                         : cat('`', finding.kernel, '`'),
                     "\n", " ");
}

std::string repeats_text(const Finding& finding) {
  return counted(finding.repeats, finding.in_host ? "call" : "launch");
}

std::string listing_row(const Finding& finding, std::string_view more) {
  std::string place;
  if (finding.in_host && !finding.calls.empty() && !finding.calls.back().stack.empty())
    if (const Frame& frame = finding.calls.back().stack[0]; frame.line > 0)
      place = cat(" at ", file_name(frame.file), ':', frame.line);
  return row(is_warning(finding.cause) ? "warning" : "finding",
             cat(cause_name(finding.cause), " in ", subject_text(finding), place, more));
}

// Kernels' names stand between backquotes.
static std::string with_names_demangled(std::string_view text) {
  constexpr size_t kLongestShown = 200;
  std::string shown;
  for (size_t start = text.find("`_Z"); start != std::string_view::npos; start = text.find("`_Z")) {
    const size_t end = std::min(text.find('`', start + 1), text.size());
    const std::string name = demangled(std::string(text.substr(start + 1, end - start - 1)));
    shown += cat(text.substr(0, start + 1), name.substr(0, kLongestShown),
                 name.size() > kLongestShown ? "..." : "");
    text.remove_prefix(end);
  }
  return shown += text;
}

std::string printable(std::string_view raw) {
  const std::string text = with_names_demangled(raw);
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 = byte == 0xc2 && i + 1 < text.size() &&
                       (static_cast<unsigned char>(text[i + 1]) & 0xe0) == 0x80;
    const unsigned code = is_c1 ? static_cast<unsigned char>(text[++i]) : byte;
    if (byte == '\t')
      safe += "  ";
    else if (is_c1 || byte == 0x7f || (byte < 0x20 && byte != '\n'))
      safe += cat("\\x", "0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]);
    else
      safe += text[i];
  }
  return safe;
}

std::string printed_text(const std::string& line) { return line.empty() ? "(no such line)" : line; }

std::string range_text(const Range& range) {
  std::string text = cat("global ", sizes_text(range.global, range.dimensions, "x"), ", local ");
  if (range.local_size != LocalSize::unknown)
    text += sizes_text(range.local, range.dimensions, "x");
  if (range.local_size != LocalSize::given)
    text += range.local_size == LocalSize::probed ? " (the driver's choice)" : "left to the driver";
  return range.offset == Triple{}
             ? text
             : cat(text, ", offset ", sizes_text(range.offset, range.dimensions, ","));
}

std::string facts_text(const Finding& finding) {
  const Origin& origin = finding.origin;
  std::string text =
      cat(cause_name(finding.cause), finding.kernel.empty() ? " in " : " in kernel ",
          subject_text(finding), finding.launch ? cat(", launch ", *finding.launch) : "", " of ",
          origin.process.name, " (pid ", origin.process.pid, ')');
  text += row("what", finding.headline);
  if (finding.repeats > 1) text += row("seen in", repeats_text(finding));
  text += launch_rows(finding) + excerpt_rows(finding) + location_rows(finding);
  for (const Call& call : finding.calls) text += call_rows(call);
  for (const std::string& fact : finding.evidence)
    text += row(&fact == finding.evidence.data() ? "evidence" : "", fact);
  return printable(text);
}

std::string finding_text(const Finding& finding, std::string_view out) {
  std::string text = facts_text(finding) + row("fix", finding.fix);
  if (!finding.in_host)
    text += row("capture", !finding.capture.empty() ? cat(out, '/', finding.capture)
                           : out.empty() ? "none; set CLSHADOW_OUT to a folder to save one"
                                         : "none was saved");
  const auto silence = split(finding.silence, '\n');
  for (const std::string_view& line : silence)
    text += row(&line == silence.data() ? "to silence" : "", line);
  return printable(text);
}

std::string summary_text(const Summary& summary) {
  const uint64_t skipped = summary.launches - summary.checked() - summary.inconclusive;
  const Process& process = summary.origin.process;
  std::string text =
      cat("summary", process.pid == 0 ? "" : cat(" of ", process.name, " (pid ", process.pid, ')'),
          ": ", counted(summary.launches, "launch"), ", ", summary.matched, " matched, ",
          summary.diverged, " diverged, ", summary.inconclusive, " inconclusive, ", skipped,
          " skipped; ", counted(summary.findings, "finding"),
          summary.warnings > 0 ? ", " + counted(summary.warnings, "warning") : "");
  if (!summary.origin.primary.empty()) text += row("primary", summary.origin.primary);
  if (!summary.origin.shadow.empty()) text += row("shadow", summary.origin.shadow);
  for (const auto& [reason, count] : summary.skipped)
    text += row("skipped", cat(count, ' ', reason, ": ", skip_remedy(reason))) +
            unchecked_row(summary, reason);
  for (const auto& [reason, count] : summary.inconclusive_reasons)
    text += row("inconclusive", cat(count, ' ', reason, ": ", doubt_meaning(reason))) +
            unchecked_row(summary, reason);
  if (summary.partial > 0)
    text += row("in part", cat(summary.partial, " of the matched were compared only in part",
                               summary.sliced_groups == 0
                                   ? ""
                                   : cat("; slices covered ", summary.sliced_groups_covered, " of ",
                                         summary.sliced_groups, " work-groups")));
  text += sampling_rows(summary);
  // The groups include those of launches whose audit covered nothing.
  if (summary.audited_groups > 0)
    text += row("audited", cat(counted(summary.audited, "launch"), ", covering ",
                               summary.audited_groups_covered, " of the ",
                               counted(summary.audited_groups, "work-group"), " due an audit"));
  if (summary.host_commands > 0)
    text += row("host calls", cat(counted(summary.host_commands, "command"), " checked",
                                  summary.host_gaps.empty() ? "" : ", with these gaps:"));
  for (const auto& [reason, count] : summary.host_gaps)
    text += row("", cat(count, ' ', reason, ": ", host_gap_meaning(reason)));
  if (summary.captures > 0) text += row("saved", counted(summary.captures, "capture"));
  for (const std::string& place : summary.unused_rules) text += row("unused rule", place);
  if (summary.shadow_is_primary)
    text += row(
        "note",
        cat("the shadow is the application's own driver, so it shares that driver's faults",
            summary.on_own_driver == 0
                ? ""
                : cat("; the engine, which does not, also ran ", summary.on_engine_too, " of its ",
                      counted(summary.on_own_driver, "launch")),
            summary.mode == "deep" ? "" : "; CLSHADOW_MODE=deep also finds those of the kernel"));
  if (summary.checked() == 0)
    text +=
        row("note", summary.host_commands > 0 ? "no launch was checked" : "nothing was checked");
  return printable(text);
}

}  // namespace clshadow
