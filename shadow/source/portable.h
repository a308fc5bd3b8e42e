#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shadow/model/launch.h"

namespace clshadow {

// The language version of a build without -cl-std. The specification says the highest 1.x, but PoCL
// and NVIDIA 580 take 3.0, and no query tells.
enum class DefaultVersion : uint8_t { usual, newest };
// Whether the two would make different programs.
bool leaves_version_open(const Program& program, const Device& primary);

struct Mirroring {
  // Whether `-DNAME="text"` defines a string. PoCL and Intel's runtime drop the quotes.
  bool keeps_quotes = false;
  // If set, the primary's feature macros are defined only where this device has the feature too.
  const Device* only_macros_of = nullptr;
};

// The same program for any driver, meaning what it meant on `primary`: macros from the options
// become #define lines, vendor options are dropped, the language version is spelt out, and the
// macros that describe a device are the primary's.
std::shared_ptr<const Program> portable_program(const Program& program, const Device& primary,
                                                DefaultVersion which = DefaultVersion::usual,
                                                const Mirroring& mirroring = {});

// `prelude` in front of each unit, with line numbers as they were.
std::shared_ptr<const Program> with_prelude(const Program& program, const std::string& prelude);
std::shared_ptr<const Program> with_option(const Program& program, const std::string& option);
// All units as one, which need not compile if they define the same names.
Unit merged_unit(const Program& program);
std::shared_ptr<const Program> program_of(Unit unit);

// The #line directive that starts the application's own text.
std::string main_file_marker();

// What a portable unit has in front of the application's own text, and its options.
Unit prelude_of(const Unit& portable);

}  // namespace clshadow
