#pragma once

#include <nlohmann/json.hpp>

#include "shadow/replay/subject.h"

namespace clshadow {

// The view that a memory argument shares, which may go by another argument's name.
const View& view_of(const Subject& subject, size_t argument);

// What `inspect` shows of a launch. The text is drawn from the JSON.
nlohmann::ordered_json launch_facts(const Subject& subject);
std::string launch_facts_text(const nlohmann::ordered_json& facts, const Range& range);

}  // namespace clshadow
