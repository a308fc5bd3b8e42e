#include "shadow/report/records.h"

#include <nlohmann/json.hpp>

#include "shadow/model/doubt.h"
#include "shadow/model/skip.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

// Keeping the keys' order, which only a writer needs, takes time that is quadratic in their number.
template <bool Writing>
using RecordJson = std::conditional_t<Writing, nlohmann::ordered_json, nlohmann::json>;

constexpr int kSchema = 1;
constexpr std::array<std::string_view, 3> kLocalSizeNames{"given", "probed", "unknown"};

// Each record lists its fields once, for both directions. A part that is not known is left out.
template <bool Writing>
class Fields {
  using Json = RecordJson<Writing>;

 public:
  explicit Fields(Json& object) : object_(object) {}

  template <class T>
  void operator()(const char* key, T& value) {
    if constexpr (Writing)
      object_[key] = to(value);
    else if (object_.contains(key))
      from(object_[key], value);
  }
  template <class T>
  void operator()(const char* key, std::optional<T>& value) {
    if (!Writing && object_.contains(key)) value.emplace();
    if (value) (*this)(key, *value);
  }
  template <class T>
  void unless_empty(const char* key, T& value) {
    if (!Writing || value != T{}) (*this)(key, value);
  }
  template <class T>
  void unless_none(const char* key, std::vector<T>& items) {
    if (!Writing || !items.empty()) (*this)(key, items);
  }
  // A number where JSON has one for it, and text for NaN and the infinities.
  void number(const char* key, std::string& text) {
    if constexpr (Writing) {
      const Json parsed = Json::parse(text == "-0" ? "-0.0" : text, nullptr, false);
      object_[key] = parsed.is_number() ? parsed : Json(text);
    } else {
      const Json& value = object_.at(key);
      text = value.is_string() ? value.template get<std::string>() : value.dump();
    }
  }

 private:
  template <class T>
  static Json to(T& value) {
    Json json;
    if constexpr (std::is_constructible_v<Json, T>) {
      json = value;
    } else if constexpr (requires { typename T::mapped_type; }) {
      json = Json::object();
      for (auto& [name, item] : value) json[name] = to(item);
    } else if constexpr (requires { value.begin(); }) {
      json = Json::array();
      for (auto& item : value) json.push_back(to(item));
    } else {
      Fields inner(json);
      list(inner, value);
    }
    return json;
  }
  template <class T>
  static void from(Json& json, T& value) {
    if constexpr (std::is_constructible_v<Json, T>) {
      json.get_to(value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto& [name, item] : json.template get_ref<typename Json::object_t&>())
        from(item, value[name]);
    } else if constexpr (requires { value.begin(); }) {
      for (Json& item : json) from(item, value.emplace_back());
    } else {
      Fields inner(json);
      list(inner, value);
    }
  }

  Json& object_;
};

template <bool W>
void list(Fields<W>& field, Process& v) {
  field("pid", v.pid);
  field("name", v.name);
  field("host", v.host);
}

struct Devices {
  std::string& primary;
  std::string& shadow;
};

template <bool W>
void list(Fields<W>& field, Devices& v) {
  field.unless_empty("primary", v.primary);
  field.unless_empty("shadow", v.shadow);
}

template <bool W>
void list(Fields<W>& field, Origin& v) {
  Devices devices{v.primary, v.shadow};
  field("process", v.process);
  field("devices", devices);
}

template <bool W>
void list(Fields<W>& field, Range& v) {
  const auto sizes = [&](const char* key, Triple& triple) {
    std::vector<uint64_t> used(triple.begin(), triple.begin() + v.dimensions);
    field(key, used);
    v.dimensions = static_cast<uint32_t>(std::clamp<size_t>(used.size(), 1, 3));
    std::copy_n(used.begin(), std::min<size_t>(used.size(), 3), triple.begin());
  };
  std::string origin(kLocalSizeNames.at(static_cast<size_t>(v.local_size)));
  sizes("global", v.global);
  if (!W || v.local_size != LocalSize::unknown) sizes("local", v.local);
  sizes("offset", v.offset);
  field("local_size", origin);
  v.local_size = origin == "given"    ? LocalSize::given
                 : origin == "probed" ? LocalSize::probed
                                      : LocalSize::unknown;
  for (uint64_t& size : v.local) size = std::max<uint64_t>(size, 1);
}

template <bool W>
void list(Fields<W>& field, ValueDifference& v) {
  field("index", v.index);
  field("path", v.path);
  field.number("primary", v.primary);
  field.number("shadow", v.shadow);
}

template <bool W>
void list(Fields<W>& field, Pictures& v) {
  field("primary", v.primary);
  field("shadow", v.shadow);
  field("difference", v.difference);
}

template <bool W>
void list(Fields<W>& field, BufferDifference& v) {
  field("arg", v.arg);
  field("name", v.name);
  field("type", v.type);
  field("elements", v.elements);
  field("differing", v.differing);
  field("first", v.first);
  field("map", v.map);
  field("map_width", v.map_width);
  field("pictures", v.pictures);
}

template <bool W>
void list(Fields<W>& field, PrintedDifference& v) {
  field("primary", v.primary);
  field("shadow", v.shadow);
}

template <bool W>
void list(Fields<W>& field, WorkGroups& v) {
  field("total", v.total);
  field.unless_none("ids", v.ids);
  field.unless_empty("examined", v.examined);
  field.unless_empty("pattern", v.pattern);
}

template <bool W>
void list(Fields<W>& field, LocalVariable& v) {
  std::string origin = v.is_argument ? "argument" : "declared";
  field("name", v.name);
  field("bytes", v.bytes);
  field("origin", origin);
  v.is_argument = origin == "argument";
}

template <bool W>
void list(Fields<W>& field, LocalDifference& v) {
  field("variable", v.variable);
  field("index", v.index);
  field("barrier_line", v.barrier_line);
  field("visit", v.visit);
  field("group", v.group);
  field("window", v.window);
}

template <bool W>
void list(Fields<W>& field, LocalMemory& v) {
  field("primary_bytes", v.primary_bytes);
  field("shadow_bytes", v.shadow_bytes);
  field("limit_bytes", v.limit_bytes);
  field("variables", v.variables);
  field("first_difference", v.first_difference);
}

template <bool W>
void list(Fields<W>& field, SourceLine& v) {
  field("line", v.number);
  field("text", v.text);
}

template <bool W>
void list(Fields<W>& field, Location& v) {
  field.unless_empty("file", v.file);
  field("line", v.line);
  field.unless_empty("text", v.text);
}

template <bool W>
void list(Fields<W>& field, Frame& v) {
  field.unless_empty("function", v.function);
  field.unless_empty("file", v.file);
  field.unless_empty("line", v.line);
  field.unless_empty("module", v.module);
  field("offset", v.offset);
}

template <bool W>
void list(Fields<W>& field, Call& v) {
  field("function", v.function);
  field("status", v.status);
  field("stack", v.stack);
}

template <bool W>
void list(Fields<W>& field, Finding& v) {
  std::string cause(cause_name(v.cause));
  field.unless_empty("kernel", v.kernel);
  if (std::string readable = demangled(v.kernel); readable != v.kernel)
    field("demangled", readable);
  field("launch", v.launch);
  field("cause", cause);
  v.cause = cause_named(cause).value_or(Cause::unknown);
  field.unless_empty("in_host", v.in_host);
  field("headline", v.headline);
  field("repeats", v.repeats);
  field.unless_none("lines", v.lines);
  field.unless_none("excerpt", v.excerpt);
  field.unless_none("locations", v.locations);
  field("work_item", v.work_item);
  if (!v.in_host) field("options", v.options);
  if (!W || v.launch) field("range", v.range);
  field("buffers", v.buffers);
  field.unless_none("printed", v.printed);
  field("work_groups", v.work_groups);
  if (!v.in_host) field("local_memory", v.local_memory);
  field.unless_none("calls", v.calls);
  field("evidence", v.evidence);
  field("fix", v.fix);
  field("silence", v.silence);
  field.unless_empty("capture", v.capture);
}

template <bool W>
void list(Fields<W>& field, Note& v) {
  field("text", v.text);
}

template <bool W>
void list(Fields<W>& field, Unchecked& v) {
  field.unless_empty("kernel", v.kernel);
  field("launch", v.first_launch);
  field("repeats", v.launches);
  field("reason", v.reason);
  if (std::string text(v.is_inconclusive ? doubt_meaning(v.reason) : skip_remedy(v.reason)); W)
    field("text", text);
}

template <bool W>
void list(Fields<W>& field, KernelCoverage& v) {
  field("launches", v.launches);
  field("whole", v.whole);
  if (double share = v.could_miss(); W) field("could_miss", share);
}

template <bool W>
void list(Fields<W>& field, Summary& v) {
  field("mode", v.mode);
  field("launches", v.launches);
  field("matched", v.matched);
  field("diverged", v.diverged);
  field("inconclusive", v.inconclusive);
  field("skipped", v.skipped);
  field("inconclusive_reasons", v.inconclusive_reasons);
  field("partial", v.partial);
  field("findings", v.findings);
  field("warnings", v.warnings);
  field.unless_empty("warnings_fail", v.warnings_fail);
  field.unless_empty("host_commands", v.host_commands);
  field.unless_empty("host_gaps", v.host_gaps);
  field("suppressed", v.suppressed);
  field("captures", v.captures);
  field.unless_empty("sliced_groups", v.sliced_groups);
  field.unless_empty("sliced_groups_covered", v.sliced_groups_covered);
  field.unless_empty("audited", v.audited);
  field.unless_empty("audited_groups", v.audited_groups);
  field.unless_empty("audited_groups_covered", v.audited_groups_covered);
  field("kernels", v.kernels);
  if (!W || !v.sampled.empty()) field("sampled", v.sampled);
  field("unused_rules", v.unused_rules);
  field("shadow_is_primary", v.shadow_is_primary);
  field.unless_empty("on_own_driver", v.on_own_driver);
  field.unless_empty("on_engine_too", v.on_engine_too);
}

template <bool Writing, class T>
T transfer(RecordJson<Writing>& json, T record) {
  Fields<Writing> fields(json);
  list(fields, record);
  list(fields, record.origin);
  return record;
}

// Printing a value recurses as deeply as it is nested, and an empty object becomes a large struct.
void refuse_costly_shape(std::string_view line) {
  constexpr int kDeepest = 32;
  constexpr size_t kMostObjects = 100'000;
  int depth = 0;
  size_t objects = 0;
  bool in_string = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
      continue;
    }
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > kDeepest)
      throw std::runtime_error("it is nested too deeply to be a record");
    if (c == '{' && ++objects > kMostObjects)
      throw std::runtime_error("it holds too many objects to be a record");
  }
}

Summary adding_up(Summary summary) {
  if (summary.accounted_for() != summary.launches)
    throw std::runtime_error("its counts do not add up");
  return summary;
}

}  // namespace

void add_label(std::string& labels, std::string_view label) {
  constexpr size_t kLongestList = 16 << 10;
  if (labels.size() > kLongestList) label = "and others";
  if (!label.empty() && !contains(cat("; ", labels, ';'), cat("; ", label, ';')))
    labels += cat(labels.empty() ? "" : "; ", label);
}

std::string to_json_line(const Record& record) {
  using Json = RecordJson<true>;
  static constexpr std::array kTypes{"finding", "note", "summary", "skipped"};
  Json json{{"schema", kSchema}, {"type", kTypes.at(record.index())}};
  if (const auto* finding = std::get_if<Finding>(&record); finding && is_warning(finding->cause))
    json["type"] = "warning";
  if (const auto* unchecked = std::get_if<Unchecked>(&record);
      unchecked && unchecked->is_inconclusive)
    json["type"] = "inconclusive";
  std::visit([&](const auto& one) { transfer<true>(json, one); }, record);
  if (json["devices"].is_null()) json["devices"] = Json::object();
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<Record> from_json_line(std::string_view line) {
  using Json = RecordJson<false>;
  refuse_costly_shape(line);
  try {
    Json json = Json::parse(line);
    if (json.at("schema").get<int>() > kSchema)
      throw std::runtime_error("it was written by a newer clshadow");
    const auto type = json.at("type").get<std::string>();
    if (type == "finding" || type == "warning") {
      Finding finding = transfer<false>(json, Finding{});
      // A later version's warning must not pass for a finding.
      if (type == "warning" && !is_warning(finding.cause)) return std::nullopt;
      return finding;
    }
    if (type == "note") return transfer<false>(json, Note{});
    if (type == "skipped" || type == "inconclusive")
      return transfer<false>(json, Unchecked{.is_inconclusive = type == "inconclusive"});
    if (type == "summary") return adding_up(transfer<false>(json, Summary{}));
    return std::nullopt;
  } catch (const Json::exception&) {
    throw std::runtime_error("it is not a whole record");
  }
}

}  // namespace clshadow
