#include "config/settings_file.h"

#include <toml++/toml.h>

#include <cerrno>
#include <cmath>

#include "config/file_limits.h"
#include "config/values.h"
#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

std::optional<std::string> scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return cat(whole->get());
  if (const auto* real = node.as_floating_point()) return cat(real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return std::nullopt;
}

// A list stands for its items separated by commas.
std::optional<std::string> value_text(const toml::node& node) {
  const auto* list = node.as_array();
  if (!list) return scalar_text(node);
  std::vector<std::string> items;
  for (const toml::node& item : *list) {
    auto text = scalar_text(item);
    if (!text) return std::nullopt;
    items.push_back(std::move(*text));
  }
  return join(items, ",");
}

class FileReader {
 public:
  FileReader(std::string path, SettingsFile& file) : path_(std::move(path)), file_(file) {}

  void read(const toml::table& document) {
    for (const auto& [key, node] : document) {
      if (key == "rule")
        each_table(key, node, &FileReader::read_rule);
      else if (key == "suppress")
        each_table(key, node, &FileReader::read_suppression);
      else
        file_.entries.push_back({std::string(key.str()), value_text(node), place(node)});
    }
  }

 private:
  [[nodiscard]] std::string place(const toml::node& node) const {
    return cat(path_, ':', node.source().begin.line);
  }

  void refuse(const toml::node& node, const std::string& why) {
    file_.errors.push_back(cat(place(node), ": ", why));
  }

  void refuse_key(const toml::node& node, std::string_view key,
                  const std::vector<std::string>& known) {
    refuse(node,
           cat("unknown key `", abridged(key), "`; did you mean `", nearest(key, known), "`?"));
  }

  void each_table(const toml::key& key, const toml::node& node,
                  void (FileReader::*read_table)(const toml::table&)) {
    if (!node.is_array_of_tables()) return refuse(node, cat("write this as [[", key.str(), "]]"));
    for (const toml::node& table : *node.as_array()) (this->*read_table)(*table.as_table());
  }

  std::string pattern(std::string_view key, const toml::node& node) {
    std::string text = value_text(node).value_or("");
    if (text.empty()) refuse(node, cat('`', key, "` must be a name pattern, such as \"blur*\""));
    return text;
  }

  bool flag(std::string_view key, const toml::node& node) {
    const auto value = parse_switch(value_text(node).value_or(""));
    if (!value) refuse(node, cat('`', key, "` must be true or false"));
    return value.value_or(false);
  }

  double tolerance(std::string_view key, const toml::node& node) {
    const double value = node.is_number() ? node.value_or(-1.0) : -1.0;
    if (!std::isfinite(value) || value < 0)
      refuse(node, cat('`', key, "` must be a number, 0 or more"));
    return value;
  }

  std::optional<ElementType> element_type(const toml::node& node) {
    auto type = type_named(lower_case(value_text(node).value_or("")));
    if (!type) refuse(node, R"(`type` must be an OpenCL C type, such as "float" or "int4")");
    return type;
  }

  void read_rule(const toml::table& table) {
    Rule rule{.place = place(table)};
    const size_t errors_before = file_.errors.size();
    for (const auto& [name, node] : table) {
      const std::string_view key = name.str();
      if (key == "kernel")
        rule.kernel = pattern(key, node);
      else if (key == "argument")
        rule.argument = pattern(key, node);
      else if (key == "exact")
        rule.exact = flag(key, node);
      else if (key == "unordered")
        rule.unordered = flag(key, node);
      else if (key == "ignore")
        rule.ignore = flag(key, node);
      else if (key == "absolute")
        rule.absolute = tolerance(key, node);
      else if (key == "relative")
        rule.relative = tolerance(key, node);
      else if (key == "ulp")
        rule.ulp = tolerance(key, node);
      else if (key == "type")
        rule.type = element_type(node);
      else
        refuse_key(node, key,
                   {"kernel", "argument", "exact", "unordered", "ignore", "absolute", "relative",
                    "ulp", "type"});
    }
    if (file_.errors.size() > errors_before) return;
    if (rule.exact && (rule.absolute || rule.relative || rule.ulp))
      return refuse(table, "a rule cannot be `exact` and have a tolerance; remove one");
    if (!rule.sets_tolerance() && !rule.unordered && !rule.ignore && !rule.type)
      return refuse(
          table,
          "this rule does nothing; add exact, absolute, relative, ulp, unordered, ignore or type");
    file_.rules.push_back(std::move(rule));
  }

  void read_suppression(const toml::table& table) {
    Suppression suppression{.place = place(table)};
    for (const auto& [name, node] : table) {
      if (name == "kernel")
        suppression.kernel = pattern(name.str(), node);
      else if (name == "cause")
        suppression.cause = cause(node);
      else if (name == "caller")
        suppression.caller = pattern(name.str(), node);
      else
        refuse_key(node, name.str(), {"kernel", "cause", "caller"});
    }
    if (table.empty()) refuse(table, "this would suppress everything; add `kernel` or `cause`");
    file_.suppressions.push_back(std::move(suppression));
  }

  std::optional<Cause> cause(const toml::node& node) {
    const std::string name = lower_case(value_text(node).value_or(""));
    if (const auto found = cause_named(name)) return found;
    std::vector<std::string> names;
    for (int i = 0; i < kCauseCount; ++i) names.emplace_back(cause_name(static_cast<Cause>(i)));
    refuse(node, cat('"', abridged(name), "\" is not a cause; did you mean \"",
                     nearest(name, names), "\"?"));
    return std::nullopt;
  }

  std::string path_;
  SettingsFile& file_;
};

}  // namespace

SettingsFile read_settings_file(const std::string& path) {
  const auto text = read_file(path_of(path), kLargestSettingsFile);
  if (!text) {
    const std::string cause =
        errno == EFBIG ? cat("it is larger than the limit of ", kLargestSettingsFile >> 20, " MiB")
                       : error_text();
    return {.errors = {cat("cannot read the settings file ", path, ": ", cause,
                           "; check the file that CLSHADOW_CONFIG or --config names")}};
  }
  if (const auto excess = exceeded_limit(*text)) return {.errors = {cat(path, ':', *excess)}};
  SettingsFile file;
  try {
    FileReader(path, file).read(toml::parse(*text, path));
  } catch (const toml::parse_error& error) {
    file.errors.push_back(cat(path, ':', error.source().begin.line, ": ",
                              error.description().substr(0, 300),
                              " (the file must be TOML, saved as UTF-8, with text in quotes)"));
  }
  return file;
}

}  // namespace clshadow
