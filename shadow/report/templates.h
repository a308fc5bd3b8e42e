#pragma once

#include <string_view>

// The files in templates/, embedded by the build.
namespace clshadow::templates {

extern const std::string_view report_css;
extern const std::string_view reproduce_c;
extern const std::string_view reproduce_mk;
extern const std::string_view reproduce_cmake;

}  // namespace clshadow::templates
