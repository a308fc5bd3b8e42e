#include "shadow/report/reproducer.h"

#include <cmath>

#include "shadow/model/spirv_modules.h"
#include "shadow/model/text.h"
#include "shadow/model/variables.h"
#include "shadow/report/templates.h"

namespace clshadow {
namespace {

using Files = std::map<std::string, std::string>;

// Octal escapes keep any bytes inside the literal; '?' could start a trigraph.
std::string c_string(std::string_view bytes) {
  std::string literal = "\"";
  for (const unsigned char byte : bytes) {
    if (byte == '\n')
      literal += "\\n";
    else if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '?')
      literal += cat('\\', byte >> 6, (byte >> 3) & 7, byte & 7);
    else
      literal += static_cast<char>(byte);
  }
  return literal + '"';
}

std::string c_list(const Triple& sizes) { return cat('{', join(sizes, "u, "), "u}"); }

// C has no empty arrays, so each table ends in a row that is not counted.
std::string c_table(std::string_view type, std::string_view name,
                    const std::vector<std::string>& rows) {
  std::string text = cat("\nstatic const size_t ", type, "_count = ", rows.size(),
                         ";\nstatic const struct ", type, ' ', name, "[] = {\n");
  for (const std::string& row : rows) text += cat("    {", row, "},\n");
  return text + "    {0}};\n";
}

std::string source_name(const Program& program, size_t unit) {
  return cat("kernel", unit == 0 ? "" : cat('-', unit), program.spirv.empty() ? ".cl" : ".spv");
}

std::string unit_table(const TestCase& test, Files& files) {
  const Program& program = *test.capture.launch.program;
  files.merge(source_files(program));
  std::vector<std::string> rows;
  for (size_t i = 0; i < program.units.size(); ++i) {
    const std::string name = source_name(program, i);
    rows.push_back(cat(c_string(name), ", ", c_string(program.units[i].options), ", ",
                       c_string(test.portable_preludes[i].options), ", ",
                       c_string(test.portable_preludes[i].source)));
  }
  std::vector<std::string> constants;
  constants.reserve(program.constants.size());
  for (const SpecializationConstant& constant : program.constants)
    constants.push_back(
        cat(constant.id, ", ", constant.value.size(), ", ", c_string(constant.value)));
  return c_table("unit", "units", rows) + c_table("constant", "constants", constants);
}

// Only a pointer can be unaligned, or have memory in front of it that is no argument's.
bool is_pointed_into(const Launch& launch, size_t allocation) {
  constexpr uint64_t kLeastAlignment = 16;
  std::optional<uint64_t> first;
  for (const Argument& argument : launch.arguments) {
    if (argument.kind != Argument::Kind::memory || argument.allocation != allocation) continue;
    if (argument.offset % kLeastAlignment != 0) return true;
    first = std::min(first.value_or(argument.offset), argument.offset);
  }
  return first > 0;
}

// Memory with an address becomes shared virtual memory. One that is made up is unlike any data.
uint64_t address_of(const Launch& launch, size_t allocation) {
  constexpr uint64_t kMadeUp = 0xc15ad00000000000;
  const uint64_t own = launch.allocations[allocation].address;
  return own == 0 && is_pointed_into(launch, allocation) ? kMadeUp + (allocation << 36) : own;
}

bool has_pointers(const Launch& launch) {
  for (size_t i = 0; i < launch.allocations.size(); ++i)
    if (address_of(launch, i) != 0) return true;
  return false;
}

std::string memory_table(const Launch& launch, Files& files) {
  std::vector<std::string> rows;
  for (const Allocation& allocation : launch.allocations) {
    const std::string name = cat("input-", rows.size(), ".bin");
    files[name] = allocation.before.view();
    std::string& row =
        rows.emplace_back(cat(".file = ", c_string(name), ", .size = ", allocation.before.size()));
    if (const uint64_t address = address_of(launch, rows.size() - 1))
      row += cat(", .address = ", address, "ull");
    if (!allocation.variable.empty()) row += ", .is_variable = 1";
    if (const auto& image = allocation.image)
      row += cat(", .image_type = ", image->type, ", .format = {", image->channel_order, ", ",
                 image->channel_type, "}, .extent = ", c_list(image->extent));
  }
  return c_table("memory", "memories", rows);
}

std::string argument_row(const Argument& argument) {
  if (argument.kind == Argument::Kind::value)
    return cat("VALUE, .size = ", argument.value.size(), ", .bytes = ", c_string(argument.value));
  if (argument.kind == Argument::Kind::local) return cat("LOCAL, .size = ", argument.size);
  if (argument.kind == Argument::Kind::memory)
    return cat("MEMORY, .memory = ", argument.allocation, ", .offset = ", argument.offset,
               ", .size = ", argument.size);
  return cat("SAMPLER, .normalized = ", argument.sampler.normalized ? 1 : 0,
             ", .addressing = ", argument.sampler.addressing,
             ", .filter = ", argument.sampler.filter);
}

// It reads back exactly.
std::string exact_text(Number number, Scalar scalar) {
  return number_text(number, is_floating(scalar) || std::isnan(number) ? Scalar::f64 : scalar);
}

std::string column_table(const Expectation& expectation, Files& files) {
  std::string& listing = files["expected.txt"] = "# column element expected tolerance recorded\n";
  std::vector<std::string> rows;
  for (const Column& column : expectation.columns) {
    for (const ExpectedValue& one : column.expected)
      listing += cat(rows.size(), ' ', one.index, ' ', exact_text(one.value, column.slot.scalar),
                     ' ', one.tolerance, ' ', exact_text(one.recorded, column.slot.scalar), '\n');
    const Slot& slot = column.slot;
    rows.push_back(
        cat(c_string(column.argument), ", ", c_string(slot.path), ", AS_", scalar_name(slot.scalar),
            ", .memory = ", column.allocation, ", .offset = ", column.offset + slot.offset,
            ", .stride = ", column.stride, ", .length = ", column.length,
            column.sorted ? ", .sorted = 1" : "",
            slot.bits == 0 ? "" : cat(", .first_bit = ", slot.first_bit, ", .bits = ", slot.bits)));
  }
  return c_table("column", "columns", rows);
}

std::string launch_constants(const TestCase& test) {
  const Launch& launch = test.capture.launch;
  const Range& range = test.range;
  const auto text = [](std::string_view name, std::string_view value) {
    return cat("static const char ", name, "[] = ", c_string(value), ";\n");
  };
  const auto number = [](std::string_view name, uint64_t value) {
    return cat("static const unsigned ", name, " = ", value, ";\n");
  };
  const auto sizes = [](std::string_view name, const Triple& values) {
    return cat("static const size_t ", name, "[3] = ", c_list(values), ";\n");
  };
  return cat(text("captured_device", launch.primary->name),
             text("captured_platform", launch.primary->platform),
             text("kernel_name", launch.kernel), text("link_options", launch.program->link_options),
             number("is_linked", launch.program->linked ? 1 : 0),
             number("is_slice", test.slice_prelude.empty() ? 0 : 1),
             number("dimensions", range.dimensions), sizes("global_offset", range.offset),
             sizes("global_size", range.global),
             sizes("local_size", range.local_size == LocalSize::unknown ? Triple{} : range.local),
             number("expected_count", test.expectation.count()),
             number("strays_allowed", test.expectation.strays()),
             text("variable_kernels", variable_kernels(launch)),
             has_pointers(launch) ? "#define HAS_POINTERS\n" : "",
             launch.program->spirv.empty() ? "" : "#define IS_SPIRV\n");
}

}  // namespace

uint64_t Expectation::count() const {
  uint64_t total = 0;
  for (const Column& column : columns) total += column.expected.size();
  return total;
}

std::map<std::string, std::string> source_files(const Program& program) {
  Files files;
  // A byte order mark is allowed only at the very start, where a prelude may go.
  for (size_t i = 0; i < program.units.size(); ++i)
    files[source_name(program, i)] = program.spirv.empty()
                                         ? without_byte_order_mark(program.units[i].source)
                                         : spirv_modules(program.spirv).at(i);
  return files;
}

std::map<std::string, std::string> reproducer_files(const TestCase& test) {
  const Launch& launch = test.capture.launch;
  Files files{{"reproduce.c", std::string(templates::reproduce_c)},
              {"Makefile", std::string(templates::reproduce_mk)},
              {"CMakeLists.txt", std::string(templates::reproduce_cmake)},
              {"REPORT.md", bug_report(test)}};
  if (!test.slice_prelude.empty()) files["slice.h"] = test.slice_prelude;
  std::vector<std::string> arguments;
  arguments.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) arguments.push_back(argument_row(argument));
  files["launch.h"] =
      cat("/* The launch that reproduce.c runs. */\n", launch_constants(test),
          unit_table(test, files), memory_table(launch, files),
          c_table("argument", "arguments", arguments), column_table(test.expectation, files));
  return files;
}

}  // namespace clshadow
