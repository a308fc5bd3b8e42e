#include "shadow/source/spirv/needs.h"

#include "shadow/model/spirv_modules.h"
#include "shadow/source/spirv/debug_lines.h"

namespace clshadow::spirv {

bool is_hint(const Instruction& one) {
  constexpr uint32_t kFirstOfVendors = 5000;
  if (one.op == spv::OpDecorate && one[1] == spv::DecorationFPFastMathMode) return true;
  return one[1] >= kFirstOfVendors &&
         one.is_one_of({spv::OpDecorate, spv::OpDecorateId, spv::OpDecorateString,
                        spv::OpExecutionMode, spv::OpExecutionModeId});
}

Part::Part(std::string_view bytes) : module(bytes) {
  bool is_in_function = false;
  for (const Instruction& one : module.instructions()) {
    if (is_in_function) inside_.insert(one.result);
    is_in_function = one.op == spv::OpFunction || (is_in_function && one.op != spv::OpFunctionEnd);
    if (one.is_one_of({spv::OpExecutionModeId, spv::OpDecorateId}))
      annotations_.emplace(one[0], &one);
    // The application may set a constant that the kernel does not use.
    if (one.op == spv::OpDecorate && one[1] == spv::DecorationSpecId) pending_.push_back(one[0]);
    // The translator reads this kind of debug information itself, which names every function.
    if (const std::string set = set_of(module, one);
        set == "OpenCL.DebugInfo.100" || set == "SPIRV.debug" || one.op == spv::OpDecorationGroup)
      pending_.push_back(one.result);
  }
}

bool Part::means_nothing(const Instruction& one) const {
  return set_of(module, one).starts_with("NonSemantic.") || is_hint(one);
}

void Part::add_operands(const Instruction& one) {
  if (means_nothing(one)) return;
  if (one.result != 0) needed.insert(one.result);
  pending_.push_back(one.type);
  if (!one.is_one_of({spv::OpConstant, spv::OpSpecConstant, spv::OpTypeInt, spv::OpString}))
    pending_.insert(pending_.end(), one.operands.begin(), one.operands.end());
}

std::vector<std::string> Part::need(uint32_t root) {
  std::vector<std::string> imports;
  for (pending_.push_back(root); !pending_.empty();) {
    const uint32_t id = pending_.back();
    pending_.pop_back();
    if (inside_.contains(id) || needed.contains(id)) continue;
    add_operands(module.definition(id));
    if (!needed.contains(id)) continue;
    if (std::string name = module.import_name_of(id); !name.empty())
      imports.push_back(std::move(name));
    for (const Instruction& step : module.body(id)) add_operands(step);
    for (auto [at, end] = annotations_.equal_range(id); at != end; ++at) add_operands(*at->second);
  }
  return imports;
}

std::deque<Part> parts_for(std::string_view modules, const std::string& kernel) {
  std::deque<Part> parts;
  std::vector<std::string> wanted;
  const auto need = [&](Part& part, uint32_t id) {
    if (id != 0) std::ranges::move(part.need(id), std::back_inserter(wanted));
  };
  for (const std::string_view bytes : spirv_modules(modules)) {
    Part& part = parts.emplace_back(bytes);
    need(part, part.kernel = part.module.kernel(kernel));
  }
  while (!wanted.empty()) {
    const std::string name = std::move(wanted.back());
    wanted.pop_back();
    for (Part& part : parts) need(part, part.module.exported(name));
  }
  return parts;
}

}  // namespace clshadow::spirv
