#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "shadow/model/finding.h"

namespace clshadow {

using Record = std::variant<Finding, Note, Summary, Unchecked>;

// Adds a device to a summary's list, which semicolons separate, unless it is there already.
void add_label(std::string& labels, std::string_view label);

// One line of JSON, without its newline.
std::string to_json_line(const Record& record);
// Nothing for a kind of record that this version does not know. Throws std::runtime_error for a
// line that is not a record.
std::optional<Record> from_json_line(std::string_view line);

}  // namespace clshadow
