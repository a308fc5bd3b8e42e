#include "shadow/replay/kernel_model.h"

#include <algorithm>

#include "shadow/capture/digest.h"
#include "shadow/model/device_traits.h"
#include "shadow/model/text.h"
#include "shadow/replay/stored_pointers.h"
#include "shadow/source/analyse/same_kernel.h"
#include "shadow/source/instrument/add_noise.h"
#include "shadow/source/instrument/probes.h"
#include "shadow/source/instrument/spirv_noise.h"
#include "shadow/source/parse/parser.h"
#include "shadow/source/parse/pointer_structs.h"
#include "shadow/source/parse/recent_results.h"
#include "shadow/source/spirv/spirv_facts.h"

namespace clshadow {
namespace {

// Linked units seldom make one valid text, but one of them may hold all that the kernel calls.
Parsed parse_program(const Program& program, const std::string& kernel, const Device& device) {
  if (!program.spirv.empty()) return {.problem = "the program is SPIR-V"};
  if (program.units.size() == 1) return parse_kernel(program.units[0], kernel, device);
  Parsed parsed = parse_kernel(merged_unit(program), kernel, device);
  for (size_t i = 0; !parsed.syntax && i < program.units.size(); ++i)
    if (Parsed one = parse_kernel(program.units[i], kernel, device); one.syntax) return one;
  return parsed;
}

// One guess at how the primary's compiler took the options, where no query tells.
struct OptionsGuess {
  DefaultVersion version;
  Mirroring mirroring;
};

// The likeliest comes first.
std::vector<OptionsGuess> guesses_for(const Launch& launch, DefaultVersion version) {
  std::vector<OptionsGuess> guesses{{version, {}}};
  if (version == DefaultVersion::usual && leaves_version_open(*launch.program, *launch.primary))
    guesses.push_back({DefaultVersion::newest, {}});
  if (std::ranges::any_of(launch.program->units,
                          [](const Unit& unit) { return contains(unit.options, "\""); }))
    for (size_t i = 0, count = guesses.size(); i < count; ++i)
      guesses.push_back({guesses[i].version, {.keeps_quotes = true}});
  return guesses;
}

// The kernels of a program share one copy.
SharedProgram shared_portable(const Launch& launch, const OptionsGuess& guess) {
  static RecentResults<SharedProgram> recent;
  const Device& primary = *launch.primary;
  const Device* limit = guess.mirroring.only_macros_of;
  return recent.get(
      cat(launch.program->digest, primary.label(), primary.version, primary.extensions,
          primary.has_images ? "i" : "", static_cast<int>(guess.version),
          guess.mirroring.keeps_quotes ? "q" : "", limit ? '/' + limit->extensions : ""),
      [&] { return portable_program(*launch.program, primary, guess.version, guess.mirroring); });
}

std::optional<Syntax> parse_expanded(const Unit& unit, const std::string& kernel,
                                     const Device& device) {
  const std::optional<Unit> expanded = expand_macros(unit, device);
  return expanded ? parse_kernel(*expanded, kernel, device).syntax : std::nullopt;
}

// A portable program, and what one device's compiler makes of the kernel in it.
struct Reading {
  SharedProgram program;
  const Device* reader;
  Parsed parsed;
};

// A program often keeps its half or sub-group kernels behind a macro. Without that macro the shadow
// can still build the other kernels, if they come out the same.
Reading within_reach_of_shadow(Reading reading, const Launch& launch, OptionsGuess guess,
                               const Device& shadow) {
  guess.mirroring.only_macros_of = &shadow;
  SharedProgram program = shared_portable(launch, guess);
  if (program->digest == reading.program->digest || program->units.size() != 1) return reading;
  const auto whole = parse_expanded(reading.program->units[0], launch.kernel, *reading.reader);
  const auto reduced = parse_expanded(program->units[0], launch.kernel, shadow);
  if (!whole || !reduced || !is_same_kernel(*whole, *reduced)) return reading;
  Parsed parsed = parse_program(*program, launch.kernel, shadow);
  return {std::move(program), &shadow, std::move(parsed)};
}

// The primary built the program, so a guess that does not parse is wrong.
Reading read_kernel(const Launch& launch, const Device& shadow, DefaultVersion version) {
  std::optional<Reading> first;
  for (const Device* reader : {&shadow, launch.primary.get()}) {
    for (const OptionsGuess& guess : guesses_for(launch, version)) {
      Reading reading{shared_portable(launch, guess), reader, {}};
      reading.parsed = parse_program(*reading.program, launch.kernel, *reader);
      if (contains(reading.parsed.problem, "may not contain pointers")) {
        Program changed = *reading.program;
        for (Unit& unit : changed.units) unit = with_pointer_structs_as_bytes(unit, *reader);
        SharedProgram program = seal(std::move(changed));
        if (Parsed parsed = parse_program(*program, launch.kernel, *reader); parsed.syntax)
          return {std::move(program), reader, std::move(parsed)};
      }
      if (reading.parsed.syntax)
        return within_reach_of_shadow(std::move(reading), launch, guess, shadow);
      if (!first) first = std::move(reading);
    }
  }
  return std::move(*first);
}

KernelFacts worst_case_facts(const Program& program) {
  KernelFacts facts{
      .may_follow_pointers = true, .computes_with_floats = true, .may_show_address_bits = true};
  const std::string source = merged_unit(program).source;
  facts.computes_with_half = !program.spirv.empty() || mentions(source, "cl_khr_fp16");
  if (mentions(source, "enqueue_kernel")) facts.obstacle = Skip::device_enqueue;
  if (mentions(source, "asm") || mentions(source, "__asm__") || mentions(source, "__asm"))
    facts.obstacle = Skip::inline_assembly;
  return facts;
}

// What the primary has that no shadow can imitate, if the kernel could tell.
std::optional<Skip> unlike_shadow(const Device& primary, const Device& shadow,
                                  const KernelFacts& facts) {
  if (primary.has(trait::kBigEndian) != shadow.has(trait::kBigEndian)) return Skip::byte_order;
  if (primary.address_bits != shadow.address_bits && facts.may_show_address_bits)
    return Skip::address_bits;
  if (primary.has(trait::kReducedFloat) && facts.computes_with_floats)
    return Skip::embedded_profile;
  if (primary.has(trait::kReducedHalf) && facts.computes_with_half) return Skip::half_support;
  return std::nullopt;
}

}  // namespace

KernelModel::KernelModel(const Launch& launch, Device shadow, DefaultVersion version)
    : kernel_(launch.kernel),
      reader_(std::move(shadow)),
      is_embedded_(launch.primary->has(trait::kEmbeddedProfile)) {
  Reading reading = read_kernel(launch, reader_, version);
  portable_ = std::move(reading.program);
  syntax_ = std::move(reading.parsed.syntax);
  problem_ = std::move(reading.parsed.problem);
  if (syntax_ && syntax_->kernel().parameters().size() != launch.arguments.size()) {
    syntax_.reset();
    problem_ = "the kernel has another number of parameters on the application's device";
  }
  std::optional<KernelFacts> facts =
      syntax_ ? read_facts(*syntax_) : read_spirv_facts(portable_->spirv, kernel_);
  has_types_ = facts && facts->parameters.size() == launch.arguments.size();
  facts_ = facts && has_types_ ? std::move(*facts) : worst_case_facts(*portable_);
  if (!facts_.variables.empty() && portable_->units.size() > 1)
    facts_.obstacle = Skip::program_variables;
  if (!facts_.obstacle) facts_.obstacle = unlike_shadow(*launch.primary, reader_, facts_);
  if (!syntax_ || reading.reader != &reader_) reader_ = *launch.primary;
  for (const Parameter& parameter : facts_.parameters)
    parameter_types_.push_back(
        {parameter.name, parameter.element, parameter.is_const, parameter.is_exact});
  leniency_ = leniency_for(launch, facts_.computes_with_floats);
}

Comparison KernelModel::comparison(const Launch& launch, std::span<const Rule> rules) const {
  std::vector<View> views = views_of(launch, parameter_types_, rules);
  for (View& view : views)
    if (!syntax_ && !view.image && !(view.rule && view.rule->type) && view.type.size == 1)
      make_untyped(view);
  add_reached_views(views, launch, facts_);
  for (View& view : views)
    if (!view.is_argument) apply_rules(view, launch.kernel, rules);
  return {std::move(views), leniency_};
}

std::optional<Skip> KernelModel::obstacle(const Launch& launch) const {
  if (facts_.is_given_stored_pointers && (launch.lacks_memory || !launch.has_addresses()))
    return facts_.obstacle.value_or(Skip::svm_pointers);
  if (!facts_.variables.empty() && !launch.has_variables())
    return facts_.obstacle.value_or(Skip::program_variables);
  return facts_.obstacle;
}

std::string KernelModel::argument_name(size_t index) const {
  return index < facts_.parameters.size() ? facts_.parameters[index].name : cat("argument ", index);
}

std::vector<LocalVariable> KernelModel::local_variables(const Launch& launch) const {
  std::vector<LocalVariable> variables;
  for (size_t i = 0; i < facts_.parameters.size(); ++i)
    if (facts_.parameters[i].space == Space::local)
      variables.push_back({facts_.parameters[i].name, launch.arguments[i].size, true});
  for (const DeclaredLocal& local : facts_.locals)
    variables.push_back({local.name, local.bytes, false});
  return variables;
}

const Syntax* KernelModel::expanded() {
  std::call_once(expanded_once_, [&] {
    if (syntax_) expanded_ = parse_expanded({syntax_->source, syntax_->options}, kernel_, reader_);
  });
  return expanded_ ? &*expanded_ : nullptr;
}

const Syntax* KernelModel::probeable() {
  return syntax_ && can_probe(*syntax_) ? &*syntax_ : expanded();
}

SharedProgram KernelModel::noisy() {
  std::call_once(noisy_once_, [&] {
    const MathRules rules{leniency_.relaxed, leniency_.finite_only, is_embedded_};
    if (expanded()) noisy_ = program_of(add_noise(*expanded(), rules));
    if (portable_->spirv.empty()) return;
    if (auto modules = add_spirv_noise(portable_->spirv, kernel_, rules)) {
      Program changed = *portable_;
      changed.spirv = std::move(*modules);
      noisy_ = seal(std::move(changed));
    }
  });
  return noisy_;
}

}  // namespace clshadow
