#include "shadow/source/portable.h"

#include <algorithm>
#include <array>
#include <set>

#include "shadow/capture/digest.h"
#include "shadow/model/build_options.h"
#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr std::array<std::string_view, 10> kStandardOptions{
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-opt-disable",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-uniform-work-group-size",
    "-cl-fp32-correctly-rounded-divide-sqrt"};

// Kernels test these to choose a path. The shadow loses those that the primary lacks. Where it
// lacks one itself, its plain path must give the same result as the primary's faster one.
constexpr std::array<std::string_view, 5> kTestedExtensions{
    "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_3d_image_writes",
    "cl_khr_subgroups", "cl_intel_subgroups"};

std::string definition_of(const std::string& word) {
  const size_t equals = word.find('=');
  if (equals == std::string::npos) return cat("#define ", word.substr(2), " 1\n");
  return cat("#define ", word.substr(2, equals - 2), ' ', word.substr(equals + 1), '\n');
}

std::string redefinition(std::string_view name, std::string_view value) {
  return cat("#undef ", name, "\n#define ", name, ' ', value, '\n');
}

// The macros in `source` that can choose a type, as the host has done by the same test.
std::set<std::string_view> feature_macros_in(std::string_view source, bool has_optional_features) {
  std::set<std::string_view> names;
  for (const std::string_view name : {"cl_khr_fp16", "cl_khr_fp64"})
    if (mentions(source, name)) names.insert(name);
  for (size_t at = 0;
       has_optional_features && (at = source.find("__opencl_c_", at)) != std::string_view::npos;) {
    const size_t start = at;
    while (at < source.size() && is_identifier_char(source[at])) ++at;
    names.insert(source.substr(start, at - start));
  }
  // This one is clang's own, and no device lists it.
  names.erase("__opencl_c_named_address_space_builtins");
  return names;
}

std::string feature_macros(const std::string& source, const Device& primary,
                           const std::string& version, const Device* limit) {
  std::string macros;
  for (const std::string_view name : kTestedExtensions)
    if (mentions(source, name) && !primary.has(name)) macros += cat("#undef ", name, '\n');
  for (const std::string_view name : feature_macros_in(source, version.starts_with('3'))) {
    if (!primary.has(name))
      macros += cat("#undef ", name, '\n');
    else if (!limit || limit->has(name))
      macros += redefinition(name, "1");
  }
  return macros;
}

std::string device_macros(const std::string& source, const Device& primary,
                          const std::string& asked_version) {
  std::string macros;
  if (mentions(source, "__IMAGE_SUPPORT__") && !primary.has_images)
    macros += "#undef __IMAGE_SUPPORT__\n";
  if (mentions(source, "__EMBEDDED_PROFILE__") && primary.has(trait::kEmbeddedProfile))
    macros += redefinition("__EMBEDDED_PROFILE__", "1");
  if (mentions(source, "CL_VERSION_3_1") &&
      (asked_version == "3.1" || primary.version >= "OpenCL 3.1"))
    macros += redefinition("CL_VERSION_3_1", "310");
  // "OpenCL 1.2 ...". NVIDIA's compiler gives the language version instead, where one is asked for.
  const bool follows_option = primary.platform == "NVIDIA CUDA" && asked_version.size() == 3;
  if (const std::string version = follows_option ? cat("OpenCL ", asked_version) : primary.version;
      mentions(source, "__OPENCL_VERSION__") && version.size() >= 10)
    macros += redefinition("__OPENCL_VERSION__", cat(version[7], version[9], '0'));
  if (primary.has("cl_amd_fp64") && !primary.has("cl_khr_fp64"))
    macros += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define cl_amd_fp64 1\n";
  return macros;
}

std::string default_version(const Device& primary, DefaultVersion which) {
  const bool newest = which == DefaultVersion::newest || primary.is_pocl();
  return newest && primary.version >= "OpenCL 3" ? "3.0" : "1.2";
}

Unit portable_unit(const Unit& unit, const Device& primary, const std::string& by_default,
                   const Mirroring& mirroring) {
  const Quotes usual = primary.is_pocl() ? Quotes::vanish : Quotes::group;
  std::string version;
  std::string prelude;
  std::vector<std::string> options;
  for (const std::string& word :
       split_options(unit.options, mirroring.keeps_quotes ? Quotes::make_strings : usual)) {
    if (word.starts_with("-D"))
      prelude += definition_of(word);
    else if (word.starts_with("-U"))
      prelude += cat("#undef ", word.substr(2), '\n');
    else if (lower_case(word).starts_with("-cl-std=cl"))
      version = word.substr(10);
    else if (std::ranges::count(kStandardOptions, word) > 0)
      options.push_back(word);
  }
  const std::string text = prelude + unit.source;
  prelude.insert(0, device_macros(text, primary, version));
  if (version.empty()) version = by_default;
  prelude.insert(0, feature_macros(text, primary, version, mirroring.only_macros_of));
  if (version == "1.0" || version == "1.1" || version == "3.1") {
    // 1.2 takes all of 1.1, and our own preludes need it. 3.1 is 3.0 with some extensions built in,
    // and few compilers know its name.
    prelude += redefinition("__OPENCL_C_VERSION__", cat(version[0], version[2], '0'));
    version = version == "3.1" ? "3.0" : "1.2";
  }
  options.push_back(cat("-cl-std=CL", version));
  if (!primary.has("cl_khr_fp64") && !primary.has("cl_amd_fp64"))
    options.emplace_back("-cl-single-precision-constant");
  return {cat(prelude, main_file_marker(), without_byte_order_mark(unit.source), '\n'),
          join(options, " ")};
}

}  // namespace

std::string main_file_marker() { return cat("#line 1 \"", kMainFile, "\"\n"); }

std::shared_ptr<const Program> portable_program(const Program& program, const Device& primary,
                                                DefaultVersion which, const Mirroring& mirroring) {
  Program portable = program;
  portable.link_options.clear();
  for (Unit& unit : portable.units) {
    if (program.spirv.empty())
      unit = portable_unit(unit, primary, default_version(primary, which), mirroring);
    else
      unit.options.clear();
  }
  if (portable.units.size() == 1) portable.linked = false;
  return seal(std::move(portable));
}

bool leaves_version_open(const Program& program, const Device& primary) {
  return program.spirv.empty() &&
         default_version(primary, DefaultVersion::usual) !=
             default_version(primary, DefaultVersion::newest) &&
         std::ranges::any_of(program.units, [](const Unit& unit) {
           return !contains(lower_case(unit.options), "-cl-std=");
         });
}

std::shared_ptr<const Program> with_prelude(const Program& program, const std::string& prelude) {
  Program changed = program;
  for (Unit& unit : changed.units)
    unit.source = cat(prelude, '\n', main_file_marker(), unit.source);
  return seal(std::move(changed));
}

std::shared_ptr<const Program> with_option(const Program& program, const std::string& option) {
  Program changed = program;
  for (Unit& unit : changed.units) unit.options += cat(' ', option);
  return seal(std::move(changed));
}

Unit merged_unit(const Program& program) {
  Unit merged{.options = program.units.at(0).options};
  for (const Unit& unit : program.units) merged.source += unit.source;
  return merged;
}

std::shared_ptr<const Program> program_of(Unit unit) { return seal({.units = {std::move(unit)}}); }

Unit prelude_of(const Unit& portable) {
  return {cat('\n', portable.source.substr(0, portable.source.find(main_file_marker()))),
          portable.options};
}

}  // namespace clshadow
