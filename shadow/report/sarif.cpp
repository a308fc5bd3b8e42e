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
  for (int i = 0; i <= static_cast<int>(Cause::unknown); ++i) {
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

Json result(const MergedFinding& merged) {
  const Finding& finding = merged.finding;
  Json json{
      {"ruleId", cause_name(finding.cause)},
      {"ruleIndex", static_cast<int>(finding.cause)},
      {"level", "error"},
      {"message", message(finding_text(finding, merged.folder))},
      {"locations", Json::array({location(finding, finding.lines.empty() ? 0 : finding.lines[0])})},
      {"occurrenceCount", std::max<uint64_t>(finding.repeats, 1)},
      {"partialFingerprints", {{"clshadowFault/v1", plain_text(merged.identity)}}}};
  for (size_t i = 1; i < finding.lines.size(); ++i) {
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
  for (const MergedFinding& merged : report.findings) run["results"].push_back(result(merged));
  const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}};
  return log.dump(2) + '\n';
}

}  // namespace clshadow
