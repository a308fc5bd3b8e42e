#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clshadow {

// Headers that the application passed to clCompileProgram, as names and texts. Where a name comes
// twice, the first counts.
using EmbeddedHeaders = std::vector<std::pair<std::string, std::string>>;

// The source with every header that can be found now spliced in between #line directives. This
// follows #include in inactive branches too, where it does no harm.
std::string splice_includes(const std::string& source, std::string_view options,
                            const EmbeddedHeaders& embedded);

}  // namespace clshadow
