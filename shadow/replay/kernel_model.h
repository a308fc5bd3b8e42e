#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "shadow/compare/comparison.h"
#include "shadow/source/analyse/kernel_facts.h"
#include "shadow/source/portable.h"

namespace clshadow {

using SharedProgram = std::shared_ptr<const Program>;

// One kernel of one program: what its source says, and its rewritten forms, each made when first
// needed. Safe to share between threads.
class KernelModel {
 public:
  // `shadow` is the device whose view of the source counts, where the primary's does not parse.
  KernelModel(const Launch& launch, Device shadow, DefaultVersion version = DefaultVersion::usual);

  [[nodiscard]] const SharedProgram& portable() const { return portable_; }
  // Null if the source could not be read; `problem` then says why.
  [[nodiscard]] const Syntax* syntax() const { return syntax_ ? &*syntax_ : nullptr; }
  [[nodiscard]] const std::string& problem() const { return problem_; }
  // The facts are from the source or from SPIR-V, and not the worst case.
  [[nodiscard]] bool has_types() const { return has_types_; }
  // Why this launch of the kernel cannot be replayed.
  [[nodiscard]] std::optional<Skip> obstacle(const Launch& launch) const;
  [[nodiscard]] const KernelFacts& facts() const { return facts_; }
  [[nodiscard]] Comparison comparison(const Launch& launch, std::span<const Rule> rules) const;
  // The parameter's name, or "argument 3".
  [[nodiscard]] std::string argument_name(size_t index) const;
  [[nodiscard]] std::vector<LocalVariable> local_variables(const Launch& launch) const;

  // Each is null if it cannot be made.
  const Syntax* expanded();
  const Syntax* probeable();
  SharedProgram noisy();

 private:
  std::string kernel_;
  Device reader_;
  bool is_embedded_;
  SharedProgram portable_;
  std::optional<Syntax> syntax_;
  std::string problem_;
  KernelFacts facts_;
  bool has_types_ = false;
  std::vector<ParameterType> parameter_types_;
  Leniency leniency_;

  std::once_flag expanded_once_;
  std::optional<Syntax> expanded_;
  std::once_flag noisy_once_;
  SharedProgram noisy_;
};

}  // namespace clshadow
