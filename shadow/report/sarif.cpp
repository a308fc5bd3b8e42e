#include <algorithm>
#include <nlohmann/json.hpp>

#include "shadow/model/text.h"
#include "shadow/report/formats.h"
#include "shadow/report/markup.h"
#include "shadow/report/project.h"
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
    const Json meaning = content(cause_meaning(cause));
    list.push_back({{"id", cause_name(cause)},
                    {"shortDescription", meaning},
                    {"fullDescription", meaning},
                    {"help", meaning}});
  }
  return list;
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

// Code scanning takes only files of the repository, by their paths from its root.
class Places {
 public:
  explicit Places(const std::string& project) : project_(project) {}

  [[nodiscard]] Json stack(const Call& call) const {
    Json frames = Json::array();
    for (const Frame& frame : call.stack) {
      Json location = in_project(frame.file, frame.line).value_or(Json());
      location["message"] = message(frame_text(frame));
      frames.push_back({{"location", location}});
    }
    return {{"message", message(call_text(call))}, {"frames", frames}};
  }

  // The most telling first. There is always one, since a result must have one.
  [[nodiscard]] std::vector<Json> of(const MergedFinding& merged) const {
    const Finding& finding = merged.finding;
    std::vector<Json> found;
    for (const Location& place : finding.locations)
      if (auto location = in_project(place.file, place.line)) {
        if (!place.text.empty())
          (*location)["physicalLocation"]["region"]["snippet"] = content(place.text);
        found.push_back(std::move(*location));
      }
    if (const auto call = last_call(finding); call && (finding.in_host || found.empty()))
      found.insert(found.begin(), *call);
    if (found.empty()) {
      const fs::path results = fs::absolute(merged.file).lexically_normal();
      found.push_back(at(project_.inside(results).value_or(results.string()), 1));
    }
    if (!finding.kernel.empty())
      found[0]["logicalLocations"].push_back(
          {{"name", plain_text(finding.kernel)}, {"kind", "function"}});
    return found;
  }

 private:
  static Json at(const std::string& path, uint32_t line) {
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uri_of(path)}}}, {"region", {{"startLine", line}}}}}};
  }

  [[nodiscard]] std::optional<Json> in_project(const std::string& file, uint32_t line) const {
    const auto path = line > 0 && !file.empty() ? project_.inside(file) : std::nullopt;
    return path ? std::optional(at(*path, line)) : std::nullopt;
  }

  [[nodiscard]] std::optional<Json> last_call(const Finding& finding) const {
    if (finding.calls.empty()) return std::nullopt;
    for (const Frame& frame : finding.calls.back().stack)
      if (auto location = in_project(frame.file, frame.line)) return location;
    return std::nullopt;
  }

  const Project project_;
};

Json result(const MergedFinding& merged, bool fails, const Places& places) {
  const Finding& finding = merged.finding;
  std::vector<Json> locations = places.of(merged);
  Json json{{"ruleId", cause_name(finding.cause)},
            {"ruleIndex", static_cast<int>(finding.cause)},
            {"level", fails ? "error" : "warning"},
            {"message", message(finding_text(finding, merged.folder))},
            {"locations", Json::array({locations[0]})},
            {"occurrenceCount", std::max<uint64_t>(finding.repeats, 1)},
            {"partialFingerprints", {{"clshadowFault/v1", plain_text(merged.identity)}}}};
  // The schema wants them distinct, and two commands may come from one call site.
  for (const Call& call : finding.calls)
    if (const Json stack = places.stack(call);
        std::count(json["stacks"].begin(), json["stacks"].end(), stack) == 0)
      json["stacks"].push_back(stack);
  for (size_t i = 1; i < locations.size(); ++i) {
    locations[i]["id"] = i;
    json["relatedLocations"].push_back(std::move(locations[i]));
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
  const Places places(report.project);
  for (const MergedFinding& merged : report.findings)
    run["results"].push_back(result(merged, report.fails_for(merged.finding), places));
  const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}};
  return log.dump(2) + '\n';
}

}  // namespace clshadow
