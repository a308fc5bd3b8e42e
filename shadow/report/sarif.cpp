#include <algorithm>
#include <nlohmann/json.hpp>

#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

using Json = nlohmann::ordered_json;

Json content(std::string_view text) { return {{"text", plain_text(text)}}; }

// In a SARIF message, braces mark arguments and "[text](target)" is a link.
Json message(std::string text) {
  text = replace_all(replace_all(std::move(text), "{", "{{"), "}", "}}");
  return content(replace_all(std::move(text), "](", "] ("));
}

Json rules() {
  Json list = Json::array();
  for (int i = 0; i < kCauseCount; ++i) {
    const auto cause = static_cast<Cause>(i);
    list.push_back(
        {{"id", cause_name(cause)}, {"shortDescription", content(cause_meaning(cause))}});
  }
  return list;
}

// Drivers are given text, not files, so the kernel's name has to stand for the file's.
std::string artifact_of(const Finding& finding) {
  std::string name = finding.kernel;
  std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
  return name + ".cl";
}

Json location(const Finding& finding, uint32_t line) {
  Json physical{{"artifactLocation", {{"uri", artifact_of(finding)}}}};
  if (line > 0) physical["region"]["startLine"] = line;
  const auto source = std::ranges::find(finding.excerpt, line, &SourceLine::number);
  if (line > 0 && source != finding.excerpt.end())
    physical["region"]["snippet"] = content(source->text);
  const Json kernel{{"name", plain_text(finding.kernel)}, {"kind", "function"}};
  return {{"physicalLocation", physical}, {"logicalLocations", Json::array({kernel})}};
}

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80 && (is_identifier_char(c) || contains("/.-~", {&c, 1})))
      uri += c;
    else
      uri += cat('%', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]);
  }
  return uri;
}

Json location(const Frame& frame) {
  Json physical{
      {"artifactLocation", {{"uri", uri_of(frame.line > 0 ? frame.file : frame.module)}}}};
  if (frame.line > 0)
    physical["region"]["startLine"] = frame.line;
  else
    physical["address"]["relativeAddress"] = frame.offset;
  return {{"physicalLocation", physical}, {"message", message(frame_text(frame))}};
}

Json stack(const Call& call) {
  Json frames = Json::array();
  for (const Frame& frame : call.stack) frames.push_back({{"location", location(frame)}});
  return {{"message", message(call_text(call))}, {"frames", frames}};
}

// A fault of the host's is where the application made its last call, if that is known.
Json main_location(const Finding& finding) {
  if (finding.in_host && !finding.calls.empty() && !finding.calls.back().stack.empty()) {
    const std::vector<Frame>& frames = finding.calls.back().stack;
    const auto known = std::ranges::find_if(frames, [](const Frame& one) { return one.line > 0; });
    return location(known == frames.end() ? frames[0] : *known);
  }
  return location(finding, finding.lines.empty() ? 0 : finding.lines[0]);
}

Json result(const MergedFinding& merged, bool fails) {
  const Finding& finding = merged.finding;
  Json json{{"ruleId", cause_name(finding.cause)},
            {"ruleIndex", static_cast<int>(finding.cause)},
            {"level", fails ? "error" : "warning"},
            {"message", message(finding_text(finding, merged.folder))},
            {"locations", Json::array({main_location(finding)})},
            {"occurrenceCount", std::max<uint64_t>(finding.repeats, 1)},
            {"partialFingerprints", {{"clshadowFault/v1", plain_text(merged.identity)}}}};
  for (const Call& call : finding.calls) json["stacks"].push_back(stack(call));
  for (size_t i = finding.in_host ? 0 : 1; i < finding.lines.size(); ++i) {
    Json related = location(finding, finding.lines[i]);
    related["id"] = i;
    json["relatedLocations"].push_back(std::move(related));
  }
  return json;
}

Json invocation(const Report& report) {
  Json notifications = Json::array();
  for (const std::string& gap : report.gaps)
    notifications.push_back({{"level", "error"}, {"message", message(gap)}});
  for (const std::string& note : report.notes)
    notifications.push_back({{"level", "warning"}, {"message", message(note)}});
  notifications.push_back({{"level", "note"}, {"message", message(summary_text(report.total))}});

  return {{"executionSuccessful", report.did_work() && report.is_complete()},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string as_sarif(const Report& report) {
  Json run;
  run["tool"]["driver"] = {{"name", "clshadow"}, {"version", CLSHADOW_VERSION}, {"rules", rules()}};
  run["invocations"].push_back(invocation(report));
  run["results"] = Json::array();
  for (const MergedFinding& merged : report.findings)
    run["results"].push_back(result(merged, report.fails_for(merged.finding)));
  const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}};
  return log.dump(2) + '\n';
}

}  // namespace clshadow
