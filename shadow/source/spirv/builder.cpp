#include "shadow/source/spirv/builder.h"

namespace clshadow::spirv {
namespace {

Words behind(Words first, std::span<const uint32_t> rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

}  // namespace

Builder::Builder(const Module& module) : module_(module), bound_(module.header()[3]) {
  constexpr std::string_view kBuiltIns = "OpenCL.std";
  for (const Instruction& one : module.instructions()) {
    if (one.op >= spv::OpTypeVoid && one.op <= spv::OpTypeFunction)
      known_.emplace(behind({one.op}, one.operands), one.result);
    if (one.op == spv::OpExtInstImport && one.text(0) == kBuiltIns) built_ins_ = one.result;
  }
  if (built_ins_ == 0)
    append(imports_, spv::OpExtInstImport, with_text({built_ins_ = new_id()}, kBuiltIns));
}

uint32_t Builder::type(spv::Op op, const Words& operands) {
  uint32_t& id = known_[behind({op}, operands)];
  if (id == 0) append(definitions_, op, behind({id = new_id()}, operands));
  return id;
}

uint32_t Builder::constant(uint32_t type, const Words& value) {
  uint32_t& id = known_[behind({spv::OpConstant, type}, value)];
  if (id == 0) append(definitions_, spv::OpConstant, behind({type, id = new_id()}, value));
  return id;
}

uint32_t Builder::emit(spv::Op op, uint32_t type, Words operands) {
  const uint32_t result = new_id();
  operands.insert(operands.begin(), {type, result});
  append(code, op, operands);
  return result;
}

uint32_t Builder::call(uint32_t function, uint32_t type, Words operands) {
  operands.insert(operands.begin(), {built_ins_, function});
  return emit(spv::OpExtInst, type, std::move(operands));
}

std::string Builder::finish(const std::function<bool(const Instruction&)>& is_dropped) const {
  Words words(module_.header().begin(), module_.header().end());
  words[3] = bound_;
  append(words, spv::OpCapability, {spv::CapabilityInt64});
  for (const Instruction& one : module_.instructions()) {
    if (one.op == spv::OpFunction) break;
    if (one.op == spv::OpMemoryModel) words.insert(words.end(), imports_.begin(), imports_.end());
    if (!is_dropped(one)) append(words, one);
  }
  return bytes_of({&words, &definitions_, &code});
}

}  // namespace clshadow::spirv
