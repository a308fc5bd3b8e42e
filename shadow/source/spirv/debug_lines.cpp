#include "shadow/source/spirv/debug_lines.h"

#include <filesystem>

namespace clshadow::spirv {
namespace {

// The numbers of the set's instructions. Their own operands start at index 2.
enum : uint8_t {
  kDebugFunction = 20,
  kDebugBlock = 21,
  kDebugDiscriminator = 22,
  kDebugScope = 23,
  kDebugNoScope = 24,
  kDebugSource = 35,
  kDebugLine = 103,
  kDebugNoLine = 104,
};

}  // namespace

std::string set_of(const Module& module, const Instruction& one) {
  // OpExtInstWithForwardRefsKHR, which is newer than some systems' headers.
  constexpr unsigned kWithForwardReferences = 4433;
  const bool is_extended = one.op == spv::OpExtInst || one.op == kWithForwardReferences;
  return is_extended ? module.definition(one[one.result != 0 ? 0 : 2]).text(0) : "";
}

bool DebugLines::take(const Instruction& one) {
  const std::string set = set_of(module_, one);
  if (one.op == spv::OpFunction) state_ = {};
  if (!set.starts_with("NonSemantic.")) return false;
  if (!set.starts_with("NonSemantic.Shader.DebugInfo.")) return true;
  auto& [scope, inlined_at, line] = state_;
  if (one[1] == kDebugScope) state_ = {one[2], one[3], line};
  if (one[1] == kDebugNoScope) scope = inlined_at = 0;
  if (one[1] == kDebugLine) line = number_in(one[3]);
  if (one[1] == kDebugNoLine) line = 0;
  return true;
}

uint32_t DebugLines::number_in(uint32_t constant) const {
  const Instruction& found = module_.definition(constant);
  return found.op == spv::OpConstant ? found[0] : 0;
}

std::string DebugLines::file_of(uint32_t id) const {
  const Instruction& scope = module_.definition(id);
  const bool is_block = scope[1] == kDebugBlock || scope[1] == kDebugDiscriminator;
  if (!is_block && scope[1] != kDebugFunction) return {};
  const Instruction& source = module_.definition(scope[is_block ? 2 : 4]);
  if (source[1] != kDebugSource) return {};
  return std::filesystem::path(module_.definition(source[2]).text(0)).lexically_normal().string();
}

uint32_t DebugLines::current() {
  constexpr size_t kLongestChain = 64;
  const auto [scope, inlined_at, line] = state_;
  if (scope == 0) return 0;
  const auto [known, is_new] = numbers_.try_emplace(state_, chains.size() + 1);
  if (!is_new) return known->second;
  LineChain& chain = chains.emplace_back(LineChain{{file_of(scope), line}});
  for (uint32_t id = inlined_at; id != 0 && chain.size() < kLongestChain;) {
    const Instruction& call = module_.definition(id);
    // Version 200 has a column after the line.
    const size_t at = module_.definition(call[3]).op == spv::OpConstant ? 4 : 3;
    chain.push_back({file_of(call[at]), number_in(call[2])});
    id = call[at + 1];
  }
  return known->second;
}

}  // namespace clshadow::spirv
