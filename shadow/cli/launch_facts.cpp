#include "shadow/cli/launch_facts.h"

#include <CL/cl.h>

#include <cmath>

#include "shadow/model/text.h"
#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

using Json = nlohmann::ordered_json;

// Text for NaN and the infinities, as in the results.
Json number_json(Number number, Scalar scalar) {
  const std::string text = number_text(number, scalar);
  return std::isfinite(number) ? Json::parse(text) : Json(text);
}

Json sizes_json(const Triple& sizes, uint32_t dimensions) {
  return std::vector(sizes.begin(), sizes.begin() + dimensions);
}

Json statistics_of(const View& view, const Memory& memory) {
  const std::string_view bytes = view.bytes(memory);
  using Extreme = std::pair<Number, Scalar>;
  std::optional<std::pair<Extreme, Extreme>> span;
  uint64_t non_finite = 0;
  for (const Slot& slot : view.type.slots) {
    for (uint64_t at = slot.offset; at + scalar_size(slot.scalar) <= bytes.size();
         at += view.type.size) {
      const Extreme value{number_at(&bytes[at], slot), slot.scalar};
      if (!std::isfinite(value.first))
        ++non_finite;
      else
        span = span ? std::pair(std::min(span->first, value), std::max(span->second, value))
                    : std::pair(value, value);
    }
  }
  Json json{{"non_finite", non_finite}};
  if (!span) return json;
  json["least"] = number_json(span->first.first, span->first.second);
  json["greatest"] = number_json(span->second.first, span->second.second);
  return json;
}

Json memory_facts(const Subject& subject, const View& view) {
  const Memory before = memory_before(subject.launch());
  Json json{{"kind", view.image ? "image" : "buffer"},
            {"type", view.type.name},
            {"elements", view.elements()},
            {"bytes", view.size},
            {"allocation", view.allocation},
            {"offset", view.offset}};
  if (view.image) json["extent"] = view.image->extent;
  json["before"] = statistics_of(view, before);
  if (!subject.capture.outcome.completed()) return json;
  json["primary"] = statistics_of(view, subject.primary_memory());
  const std::string_view old = view.bytes(before);
  const std::string_view now = view.bytes(subject.primary_memory());
  uint64_t changed = 0;
  for (uint64_t at = 0; at < view.size; at += view.type.size)
    changed += old.substr(at, view.type.size) != now.substr(at, view.type.size) ? 1 : 0;
  json["changed"] = changed;
  return json;
}

Json value_facts(const std::string& bytes, const Parameter* parameter) {
  if (parameter && parameter->shape == TypeFacts::Shape::pointer) return {{"kind", "null"}};
  const bool is_typed = parameter && parameter->element.size == bytes.size();
  Json json{{"kind", "value"}, {"bytes", bytes.size()}};
  if (!is_typed) {
    json["raw"] = std::vector<uint8_t>(bytes.begin(), bytes.end());
    return json;
  }
  const ElementType& type = parameter->element;
  json["type"] = type.name;
  for (const Slot& slot : type.slots) {
    const Json number = number_json(number_at(&bytes[slot.offset], slot), slot.scalar);
    if (slot.path.empty())
      json["value"] = number;
    else if (type_named(type.name))
      json["value"].push_back(number);
    else
      json["value"][slot.path.substr(1)] = number;
  }
  return json;
}

Json argument_facts(const Subject& subject, size_t index) {
  const Argument& argument = subject.launch().arguments[index];
  const std::vector<Parameter>& parameters = subject.model->facts().parameters;
  const Parameter* parameter = index < parameters.size() ? &parameters[index] : nullptr;
  if (argument.kind == Argument::Kind::memory)
    return memory_facts(subject, view_of(subject, index));
  if (argument.kind == Argument::Kind::value) return value_facts(argument.value, parameter);
  if (argument.kind == Argument::Kind::local)
    return parameter && parameter->space != Space::local
               ? Json{{"kind", "null"}}
               : Json{{"kind", "local"}, {"bytes", argument.size}};
  static constexpr std::array kModes{"none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"};
  const Sampler& sampler = argument.sampler;
  return {{"kind", "sampler"},
          {"normalized", sampler.normalized},
          {"addressing", kModes.at((sampler.addressing - CL_ADDRESS_NONE) % kModes.size())},
          {"filter", sampler.filter == CL_FILTER_LINEAR ? "linear" : "nearest"}};
}

std::string plain(const Json& json) {
  return json.is_string() ? json.get<std::string>()
                          : json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string span_text(const Json& values) {
  std::string text = values.contains("least")
                         ? cat(plain(values["least"]), " to ", plain(values["greatest"]))
                         : "no finite value";
  return values["non_finite"] == 0 ? text
                                   : cat(text, ", ", plain(values["non_finite"]), " not finite");
}

std::string argument_text(const Json& argument) {
  const std::string kind = argument["kind"];
  if (kind == "null") return "a null pointer";
  if (kind == "local") return cat(plain(argument["bytes"]), " bytes of local memory");
  if (kind == "sampler")
    return cat("a sampler: ", plain(argument["filter"]), ", ", plain(argument["addressing"]),
               argument["normalized"] == true ? ", normalised" : "");
  if (kind == "value")
    return argument.contains("value")
               ? cat(plain(argument["type"]), ' ', plain(argument["value"]))
               : cat("the bytes ", plain(argument.value("raw", Json::array())));
  std::string text =
      cat(kind, " of ", plain(argument[kind == "image" ? "extent" : "elements"]), ' ',
          plain(argument["type"]), " in allocation ", plain(argument["allocation"]),
          argument["offset"] == 0 ? "" : cat(" from byte ", plain(argument["offset"])),
          "\n      before: ", span_text(argument["before"]));
  if (!argument.contains("changed")) return text;
  return argument["changed"] == 0 ? text + "; unchanged"
                                  : cat(text, "\n      after:  ", span_text(argument["primary"]),
                                        "; ", plain(argument["changed"]), " changed");
}

}  // namespace

const View& view_of(const Subject& subject, size_t argument) {
  const Argument& wanted = subject.launch().arguments[argument];
  return *std::ranges::find_if(subject.comparison.views, [&](const View& view) {
    return view.allocation == wanted.allocation && view.offset == wanted.offset &&
           view.size == wanted.size;
  });
}

Json launch_facts(const Subject& subject) {
  const Launch& launch = subject.launch();
  const Range& range = launch.range;
  const Process& process = subject.capture.process;
  Json json{{"schema", 1},
            {"kernel", launch.kernel},
            {"launch", launch.number},
            {"process", {{"pid", process.pid}, {"name", process.name}, {"host", process.host}}},
            {"device", launch.primary->label()},
            {"outcome", describe(subject.capture.outcome)},
            {"options", trim(launch.program->units[0].options)},
            {"range", {{"global", sizes_json(range.global, range.dimensions)}}},
            {"arguments", Json::array()}};
  if (range.local_size != LocalSize::unknown)
    json["range"]["local"] = sizes_json(range.local, range.dimensions);
  json["range"]["offset"] = sizes_json(range.offset, range.dimensions);
  const std::vector<Parameter>& parameters = subject.model->facts().parameters;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const bool has_name = i < parameters.size() && !parameters[i].name.empty();
    Json argument{{"arg", i}, {"name", has_name ? parameters[i].name : cat("arg", i)}};
    argument.update(argument_facts(subject, i));
    json["arguments"].push_back(std::move(argument));
  }
  for (const View& view : subject.comparison.views) {
    if (view.is_argument) continue;
    Json reached{{"arg", view.arg}, {"name", view.name}};
    reached.update(memory_facts(subject, view));
    json["reached"].push_back(std::move(reached));
  }
  if (!subject.model->has_types()) json["untyped"] = subject.model->problem();
  return json;
}

std::string launch_facts_text(const Json& facts, const Range& range) {
  const auto line = [&](const char* key) { return replace_all(plain(facts[key]), "\n", " "); };
  std::string text =
      cat("kernel `", line("kernel"), "`, launch ", line("launch"), " of ",
          plain(facts["process"]["name"]), " (pid ", plain(facts["process"]["pid"]),
          ")\n  device   ", line("device"), "\n  outcome  ", line("outcome"), "\n  range    ",
          range_text(range), "\n  options  ", line("options"), '\n');
  if (facts.contains("untyped")) text += cat("  no types ", line("untyped"), '\n');
  for (const char* list : {"arguments", "reached"})
    for (const Json& argument : facts.value(list, Json::array()))
      text += cat("  ", plain(argument["arg"]), " `", plain(argument["name"]),
                  "`: ", argument_text(argument), '\n');
  return printable(text);
}

}  // namespace clshadow
