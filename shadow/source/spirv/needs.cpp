#include "shadow/source/spirv/needs.h"

#include "shadow/source/spirv/debug_lines.h"

namespace clshadow::spirv {

bool is_hint(const Instruction& one) {
  constexpr uint32_t kFirstOfVendors = 5000;
  if (one.op == spv::OpDecorate && one[1] == spv::DecorationFPFastMathMode) return true;
  return one[1] >= kFirstOfVendors &&
         one.is_one_of({spv::OpDecorate, spv::OpDecorateId, spv::OpDecorateString,
                        spv::OpExecutionMode, spv::OpExecutionModeId});
}

std::set<uint32_t> needs_of(const Module& module, uint32_t kernel, bool is_linked) {
  std::vector<uint32_t> pending = is_linked ? module.exports() : std::vector<uint32_t>();
  std::multimap<uint32_t, const Instruction*> annotations;
  pending.push_back(kernel);
  for (const Instruction& one : module.instructions()) {
    if (one.op == spv::OpExecutionModeId || one.op == spv::OpDecorateId)
      annotations.emplace(one[0], &one);
    if (one.op == spv::OpEntryPoint && one[1] == kernel) annotations.emplace(kernel, &one);
    // The application may set a constant that the kernel does not use.
    if (one.op == spv::OpDecorate && one[1] == spv::DecorationSpecId) pending.push_back(one[0]);
    if (one.op == spv::OpDecorationGroup) pending.push_back(one.result);
    // The translator reads this kind of debug information itself, which names every function.
    if (const std::string set = set_of(module, one);
        set == "OpenCL.DebugInfo.100" || set == "SPIRV.debug")
      pending.push_back(one.result);
  }
  std::set<uint32_t> needed;
  const auto add_operands = [&](const Instruction& one) {
    if (set_of(module, one).starts_with("NonSemantic.") || is_hint(one)) return;
    pending.push_back(one.type);
    if (one.is_one_of({spv::OpConstant, spv::OpSpecConstant, spv::OpTypeInt, spv::OpString}))
      return;
    const size_t name = one.op == spv::OpEntryPoint ? 3 + one.text(2).size() / 4 : 0;
    for (size_t i = name; i < one.operands.size(); ++i) pending.push_back(one[i]);
  };
  std::set<uint32_t> inside;
  bool is_in_function = false;
  for (const Instruction& one : module.instructions()) {
    if (is_in_function) inside.insert(one.result);
    is_in_function = one.op == spv::OpFunction || (is_in_function && one.op != spv::OpFunctionEnd);
  }
  while (!pending.empty()) {
    const uint32_t id = pending.back();
    pending.pop_back();
    const Instruction& one = module.definition(id);
    if (inside.contains(id) || set_of(module, one).starts_with("NonSemantic.") ||
        !needed.insert(id).second)
      continue;
    add_operands(one);
    for (const Instruction& step : module.body(id)) {
      if (!set_of(module, step).starts_with("NonSemantic.")) needed.insert(step.result);
      add_operands(step);
    }
    for (auto [at, end] = annotations.equal_range(id); at != end; ++at) add_operands(*at->second);
  }
  needed.erase(0);
  return needed;
}

}  // namespace clshadow::spirv
