#pragma once

#include <utility>

#include "shadow/model/launch.h"

namespace clshadow {

// Headers that the application passed to clCompileProgram, as names and texts. Where a name comes
// twice, the first counts.
using EmbeddedHeaders = std::vector<std::pair<std::string, std::string>>;

// The unit with a copy of each file that it might include, as the files are now. Which of them it
// does include is for the checker's preprocessor to say, so every file is taken that a directive or
// an option mentions, in every folder that it could be in.
Unit with_headers(Unit unit, const EmbeddedHeaders& embedded);

}  // namespace clshadow
