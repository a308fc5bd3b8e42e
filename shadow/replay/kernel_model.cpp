#include "shadow/replay/kernel_model.h"

#include "shadow/model/text.h"
#include "shadow/source/instrument/add_noise.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/source/parse/parser.h"

namespace clshadow {
namespace {

// Linked units seldom make one valid text, but one of them may hold all that the kernel calls.
Parsed parse_program(const Program& program, const std::string& kernel, const Device& device) {
  if (!program.spirv.empty()) return {.problem = "the program is SPIR-V"};
  Parsed parsed = parse_kernel(merged_unit(program), kernel, device);
  for (size_t i = 0; !parsed.syntax && program.units.size() > 1 && i < program.units.size(); ++i)
    if (Parsed one = parse_kernel(program.units[i], kernel, device); one.syntax) return one;
  return parsed;
}

}  // namespace

KernelModel::KernelModel(const Launch& launch, Device shadow, DefaultVersion version)
    : kernel_(launch.kernel),
      reader_(std::move(shadow)),
      portable_(portable_program(*launch.program, *launch.primary, version)) {
  Parsed parsed = parse_program(*portable_, kernel_, reader_);
  if (!parsed.syntax && version == DefaultVersion::usual &&
      leaves_version_open(*launch.program, *launch.primary)) {
    SharedProgram program =
        portable_program(*launch.program, *launch.primary, DefaultVersion::newest);
    if (Parsed other = parse_program(*program, kernel_, reader_); other.syntax) {
      parsed = std::move(other);
      portable_ = std::move(program);
    }
  }
  if (!parsed.syntax) {
    reader_ = *launch.primary;
    if (Parsed other = parse_program(*portable_, kernel_, reader_); other.syntax)
      parsed = std::move(other);
  }
  syntax_ = std::move(parsed.syntax);
  problem_ = std::move(parsed.problem);
  if (syntax_ && syntax_->kernel().parameters().size() != launch.arguments.size()) {
    syntax_.reset();
    problem_ = "the kernel has another number of parameters on the application's device";
  }
  if (syntax_) {
    facts_ = read_facts(*syntax_);
  } else {
    facts_.computes_with_floats = true;
    const std::string source = merged_unit(*portable_).source;
    if (mentions(source, "enqueue_kernel")) facts_.obstacle = Skip::device_enqueue;
    if (mentions(source, "asm") || mentions(source, "__asm__") || mentions(source, "__asm"))
      facts_.obstacle = Skip::inline_assembly;
  }
  for (const Parameter& parameter : facts_.parameters)
    parameter_types_.push_back({parameter.name, parameter.element, parameter.is_const});
  leniency_ = leniency_for(launch, facts_.computes_with_floats);
}

Comparison KernelModel::comparison(const Launch& launch, std::span<const Rule> rules) const {
  return {views_of(launch, parameter_types_, rules), leniency_};
}

std::string KernelModel::argument_name(size_t index) const {
  return index < facts_.parameters.size() ? facts_.parameters[index].name : cat("argument ", index);
}

const Syntax* KernelModel::expanded() {
  std::call_once(expanded_once_, [&] {
    if (const auto unit =
            syntax_ ? expand_macros({syntax_->source, syntax_->options}, reader_) : std::nullopt)
      expanded_ = parse_kernel(*unit, kernel_, reader_).syntax;
  });
  return expanded_ ? &*expanded_ : nullptr;
}

const Syntax* KernelModel::probeable() {
  return syntax_ && can_probe(*syntax_) ? &*syntax_ : expanded();
}

SharedProgram KernelModel::noisy() {
  std::call_once(noisy_once_, [&] {
    if (expanded()) noisy_ = program_of(add_noise(*expanded(), {leniency_.relaxed}));
  });
  return noisy_;
}

const AuditPrograms* KernelModel::audit() {
  std::call_once(audit_once_, [&] {
    if (auto kernel = expanded() ? add_audit(*expanded()) : std::nullopt)
      audit_ = {program_of(std::move(kernel->traced)),
                program_of(std::move(kernel->without_barriers)), std::move(kernel->sites)};
  });
  return audit_ ? &*audit_ : nullptr;
}

}  // namespace clshadow
