#include "shadow/source/spirv/built_in_pointers.h"

#include <bit>

namespace clshadow::spirv {

BuiltInPointers::BuiltInPointers(const Module& module) : module_(module) {
  for (const Instruction& one : module.instructions())
    if (one.op == spv::OpVariable && module.is_decorated(one.result, spv::DecorationBuiltIn))
      targets_[one.result] = {one.result};
}

uint64_t BuiltInPointers::size_of(const Instruction& type) const {
  if (type.op == spv::OpTypeVector)
    return std::bit_ceil(type[1] % 32) * (module_.definition(type[0])[0] / 8);
  return type.op == spv::OpTypeInt ? type[0] / 8 : 0;
}

bool BuiltInPointers::take(const Instruction& one) {
  const auto base = targets_.find(one[0]);
  if (base == targets_.end()) return false;
  const bool steps = one.is_one_of({spv::OpPtrAccessChain, spv::OpInBoundsPtrAccessChain});
  if (!steps && !one.is_one_of({spv::OpBitcast, spv::OpPtrCastToGeneric, spv::OpAccessChain,
                                spv::OpInBoundsAccessChain}))
    return false;
  Target target = base->second;
  const Instruction* type = &module_.definition(module_.type_of(one[0])[1]);
  for (size_t i = 1; i < one.operands.size(); ++i) {
    const Instruction& index = module_.definition(one[i]);
    if (!index.is_one_of({spv::OpConstant, spv::OpConstantNull})) return false;
    if (i > 1 || !steps) type = &module_.definition((*type)[0]);
    target.offset += index[0] * size_of(*type);
  }
  targets_[one.result] = target;
  return true;
}

std::optional<BuiltInPointers::Lane> BuiltInPointers::lane_at(uint32_t pointer) const {
  const auto found = targets_.find(pointer);
  if (found == targets_.end() || found->second.variable == pointer) return std::nullopt;
  const auto& [variable, offset] = found->second;
  const Instruction& whole = module_.definition(module_.type_of(variable)[1]);
  const Instruction& lane = whole.op == spv::OpTypeVector ? module_.definition(whole[0]) : whole;
  const uint64_t size = size_of(lane);
  if (size == 0 || offset % size != 0) return std::nullopt;
  return Lane{variable, whole.result, lane.result, static_cast<uint32_t>(offset / size)};
}

}  // namespace clshadow::spirv
