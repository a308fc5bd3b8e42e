#include "shadow/source/spirv/plain_module.h"

#include <algorithm>

#include "shadow/source/spirv/built_in_pointers.h"
#include "shadow/source/spirv/needs.h"
#include "shadow/source/spirv/writing.h"

namespace clshadow::spirv {
namespace {

// Those that say something of the id that comes first.
bool is_annotation(const Instruction& one) {
  return one.is_one_of({spv::OpName, spv::OpMemberName, spv::OpDecorate, spv::OpMemberDecorate,
                        spv::OpDecorateId, spv::OpDecorateString, spv::OpMemberDecorateString,
                        spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpTypeForwardPointer});
}

class Simplifier {
 public:
  Simplifier(const Module& module, uint32_t kernel, bool is_linked)
      : module_(module),
        kernel_(kernel),
        needed_(needs_of(module, kernel, is_linked)),
        lines_(module),
        built_ins_(module),
        bound_(module.header()[3]) {}

  PlainModule run() {
    constexpr uint32_t kNewestVersion = 0x10400;
    uint32_t function = 0;
    for (const Instruction& one : module_.instructions()) {
      if (one.op == spv::OpFunction) function = one.result;
      if (function == 0)
        add_global(one);
      else if (needed_.contains(function) && !lines_.take(one) && !built_ins_.take(one))
        add_code(one);
      if (one.op == spv::OpFunctionEnd) function = 0;
    }
    declare_marker();
    Words header(module_.header().begin(), module_.header().end());
    header[1] = std::min(header[1], kNewestVersion);
    header[3] = bound_;
    return {bytes_of({&header, &front_, &definitions_, &code_}), std::move(lines_.chains)};
  }

 private:
  void add_global(const Instruction& one) {
    if (one.op == spv::OpGroupDecorate) {
      Words kept;
      std::ranges::copy_if(one.operands, std::back_inserter(kept),
                           [&](uint32_t id) { return needed_.contains(id); });
      return append(front_, one.op, kept);
    }
    if (one.op == spv::OpSource) return append(front_, one.op, {one[0], one[1]});
    if (!is_kept(one)) return;
    if (one.op == spv::OpTypeVoid) void_ = one.result;
    if (one.op == spv::OpTypeInt && one[0] == 32) number_ = one.result;
    append(is_definition(one) ? definitions_ : front_, one);
  }

  [[nodiscard]] bool is_kept(const Instruction& one) const {
    if (one.op == spv::OpEntryPoint) return one[1] == kernel_;
    if (one.op == spv::OpExtInstImport) return !one.text(0).starts_with("NonSemantic.");
    if (is_annotation(one)) return needed_.contains(one[0]) && !is_hint(one);
    return needed_.contains(one.result) || one.is_one_of({spv::OpCapability, spv::OpMemoryModel});
  }

  void add_code(const Instruction& one) {
    const bool takes_marker =
        !one.is_one_of({spv::OpFunction, spv::OpFunctionParameter, spv::OpLabel, spv::OpPhi,
                        spv::OpVariable, spv::OpLine, spv::OpNoLine, spv::OpFunctionEnd});
    if (one.op == spv::OpLabel) marked_ = 0;
    // These are hints too, and no marker could come between one and its branch.
    if (one.is_one_of({spv::OpLoopMerge, spv::OpSelectionMerge, spv::OpLoopControlINTEL})) return;
    if (const uint32_t chain = takes_marker ? lines_.current() : 0;
        chain != 0 && chain != marked_) {
      marked_ = chain;
      const auto [constant, is_new] = constants_.try_emplace(chain, bound_);
      bound_ += is_new ? 1 : 0;
      append(code_, spv::OpFunctionCall,
             {type(void_, spv::OpTypeVoid, {}), bound_++, marker_, constant->second});
    }
    if (const auto lane = one.op == spv::OpLoad ? built_ins_.lane_at(one[0]) : std::nullopt)
      load_lane(one, *lane);
    else
      append(code_, one);
  }

  void load_lane(const Instruction& load, const BuiltInPointers::Lane& lane) {
    uint32_t value = bound_++;
    append(code_, spv::OpLoad, {lane.whole_type, value, lane.variable});
    if (load.type != lane.whole_type && lane.type != lane.whole_type) {
      append(code_, spv::OpCompositeExtract, {lane.type, bound_, value, lane.index});
      value = bound_++;
    }
    const bool fits = load.type == lane.type || load.type == lane.whole_type;
    append(code_, fits ? spv::OpBitcast : spv::OpUConvert, {load.type, load.result, value});
  }

  uint32_t type(uint32_t& id, spv::Op op, Words operands) {
    if (id != 0) return id;
    operands.insert(operands.begin(), id = bound_++);
    append(definitions_, op, operands);
    return id;
  }

  void declare_marker() {
    if (constants_.empty()) return;
    const uint32_t number = type(number_, spv::OpTypeInt, {32, 0});
    for (const auto& [chain, id] : constants_)
      append(definitions_, spv::OpConstant, {number, id, chain});
    Words linkage = with_text({marker_, spv::DecorationLinkageAttributes}, kLineMarker);
    linkage.push_back(spv::LinkageTypeImport);
    append(front_, spv::OpDecorate, linkage);
    uint32_t signature = 0;
    type(signature, spv::OpTypeFunction, {void_, number});
    append(definitions_, spv::OpFunction, {void_, marker_, 0, signature});
    append(definitions_, spv::OpFunctionParameter, {number, bound_++});
    append(definitions_, spv::OpFunctionEnd, {});
  }

  const Module& module_;
  const uint32_t kernel_;
  const std::set<uint32_t> needed_;
  DebugLines lines_;
  BuiltInPointers built_ins_;
  uint32_t bound_;
  const uint32_t marker_ = bound_++;
  uint32_t void_ = 0;
  uint32_t number_ = 0;
  uint32_t marked_ = 0;
  // By chain, the id of its number.
  std::map<uint32_t, uint32_t> constants_;
  Words front_;
  Words definitions_;
  Words code_;
};

}  // namespace

PlainModule plain_module(std::string_view bytes, const std::string& kernel, bool is_linked) {
  const Module module(bytes);
  if (module.header().empty()) return {std::string(bytes)};
  return Simplifier(module, module.kernel(kernel), is_linked).run();
}

}  // namespace clshadow::spirv
