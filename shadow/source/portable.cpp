#include "shadow/source/portable.h"

#include <algorithm>
#include <array>

#include "shadow/capture/digest.h"
#include "shadow/model/build_options.h"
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

// Kernels test these to choose a type or a path, and the host has made the same choice.
constexpr std::array<std::string_view, 7> kTestedExtensions{"cl_khr_fp64",
                                                            "cl_khr_fp16",
                                                            "cl_khr_int64_base_atomics",
                                                            "cl_khr_int64_extended_atomics",
                                                            "cl_khr_3d_image_writes",
                                                            "cl_khr_subgroups",
                                                            "cl_intel_subgroups"};

std::string definition_of(const std::string& word) {
  const size_t equals = word.find('=');
  if (equals == std::string::npos) return cat("#define ", word.substr(2), " 1\n");
  return cat("#define ", word.substr(2, equals - 2), ' ', word.substr(equals + 1), '\n');
}

std::string device_macros(const std::string& source, const Device& primary,
                          const std::string& asked_version) {
  std::string macros;
  for (const std::string_view name : kTestedExtensions)
    if (mentions(source, name) && !primary.has(name)) macros += cat("#undef ", name, '\n');
  // "OpenCL 1.2 ...". NVIDIA's compiler gives the language version instead, where one is asked for.
  const bool follows_option = primary.platform == "NVIDIA CUDA" && asked_version.size() == 3;
  if (const std::string version = follows_option ? cat("OpenCL ", asked_version) : primary.version;
      mentions(source, "__OPENCL_VERSION__") && version.size() >= 10)
    macros += cat("#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ ", version[7], version[9],
                  "0\n");
  if (primary.has("cl_amd_fp64") && !primary.has("cl_khr_fp64"))
    macros += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define cl_amd_fp64 1\n";
  return macros;
}

std::string default_version(const Device& primary, DefaultVersion which) {
  const bool newest = which == DefaultVersion::newest || primary.is_pocl();
  return newest && primary.version >= "OpenCL 3" ? "3.0" : "1.2";
}

Unit portable_unit(const Unit& unit, const Device& primary, const std::string& by_default) {
  std::string version;
  std::string prelude;
  std::vector<std::string> options;
  for (const std::string& word : split_options(unit.options)) {
    if (word.starts_with("-D"))
      prelude += definition_of(word);
    else if (word.starts_with("-U"))
      prelude += cat("#undef ", word.substr(2), '\n');
    else if (lower_case(word).starts_with("-cl-std=cl"))
      version = word.substr(10);
    else if (std::ranges::count(kStandardOptions, word) > 0)
      options.push_back(word);
  }
  prelude.insert(0, device_macros(unit.source, primary, version));
  if (version.empty()) version = by_default;
  if (version == "1.0" || version == "1.1") {
    // 1.2 takes all of 1.1, and our own preludes need it.
    prelude +=
        cat("#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 1", version[2], "0\n");
    version = "1.2";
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
                                                DefaultVersion which) {
  Program portable = program;
  portable.link_options.clear();
  for (Unit& unit : portable.units) {
    if (program.spirv.empty())
      unit = portable_unit(unit, primary, default_version(primary, which));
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

}  // namespace clshadow
