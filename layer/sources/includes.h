#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clshadow {

// Headers that the application passed to clCompileProgram, by name.
using EmbeddedHeaders = std::map<std::string, std::string>;

// The source with every header that can be found now spliced in between #line directives. This
// follows #include in inactive branches too, where it does no harm.
std::string splice_includes(const std::string& source, std::string_view options,
                            const EmbeddedHeaders& embedded);

}  // namespace clshadow
