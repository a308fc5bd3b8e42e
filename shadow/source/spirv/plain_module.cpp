#include "shadow/source/spirv/plain_module.h"

#include <algorithm>

#include "shadow/source/spirv/built_in_pointers.h"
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
  explicit Simplifier(const Part& part)
      : module_(part.module),
        kernel_(part.kernel),
        needed_(part.needed),
        lines_(module_),
        built_ins_(module_),
        bound_(module_.header()[3]) {}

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
  // For an instruction that ends with a list of ids.
  void append_needed(const Instruction& one, size_t list) {
    Words kept;
    for (size_t i = 0; i < one.operands.size(); ++i)
      if (i < list || needed_.contains(one[i])) kept.push_back(one[i]);
    append(front_, one.op, kept);
  }

  void add_global(const Instruction& one) {
    if (one.op == spv::OpGroupDecorate) return append_needed(one, 0);
    if (one.op == spv::OpEntryPoint && one[1] == kernel_)
      return append_needed(one, with_text({0, 0}, one.text(2)).size());
    if (one.op == spv::OpSource) return append(front_, one.op, {one[0], one[1]});
    if (!is_kept(one)) return;
    if (one.op == spv::OpTypeVoid) void_ = one.result;
    if (one.op == spv::OpTypeInt && one[0] == 32) number_ = one.result;
    append(is_definition(one) ? definitions_ : front_, one);
  }

  [[nodiscard]] bool is_kept(const Instruction& one) const {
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
      const uint32_t line = number(chain);
      append(code_, spv::OpFunctionCall,
             {type(void_, spv::OpTypeVoid, {}), bound_++, marker_, line});
    }
    if (const auto lane = one.op == spv::OpLoad ? built_ins_.lane_at(one[0]) : std::nullopt)
      load_lane(one, *lane);
    else if (one.is_one_of({spv::OpControlBarrier, spv::OpMemoryBarrier}))
      add_barrier(one);
    else
      append(code_, one);
  }

  // Unoptimised code works a barrier's fence out as it runs. The widest one invents no race.
  void add_barrier(const Instruction& barrier) {
    const uint32_t all_memory = spv::MemorySemanticsSequentiallyConsistentMask |
                                spv::MemorySemanticsWorkgroupMemoryMask |
                                spv::MemorySemanticsCrossWorkgroupMemoryMask;
    Words operands(barrier.operands.begin(), barrier.operands.end());
    for (size_t i = barrier.op == spv::OpControlBarrier ? 1 : 0; i < operands.size(); ++i)
      if (module_.definition(operands[i]).op != spv::OpConstant)
        operands[i] = number(i + 1 == operands.size() ? all_memory : uint32_t{spv::ScopeDevice});
    append(code_, barrier.op, operands);
  }

  uint32_t number(uint32_t value) {
    uint32_t& id = constants_[value];
    if (id != 0) return id;
    const uint32_t word = type(number_, spv::OpTypeInt, {32, 0});
    append(definitions_, spv::OpConstant, {word, id = bound_++, value});
    return id;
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
    if (lines_.chains.empty()) return;
    Words linkage = with_text({marker_, spv::DecorationLinkageAttributes}, kLineMarker);
    linkage.push_back(spv::LinkageTypeImport);
    append(front_, spv::OpDecorate, linkage);
    uint32_t signature = 0;
    type(signature, spv::OpTypeFunction, {void_, number_});
    append(definitions_, spv::OpFunction, {void_, marker_, 0, signature});
    append(definitions_, spv::OpFunctionParameter, {number_, bound_++});
    append(definitions_, spv::OpFunctionEnd, {});
  }

  const Module& module_;
  const uint32_t kernel_;
  const std::set<uint32_t>& needed_;
  DebugLines lines_;
  BuiltInPointers built_ins_;
  uint32_t bound_;
  const uint32_t marker_ = bound_++;
  uint32_t void_ = 0;
  uint32_t number_ = 0;
  uint32_t marked_ = 0;
  // The ids of the numbers that have been added.
  std::map<uint32_t, uint32_t> constants_;
  Words front_;
  Words definitions_;
  Words code_;
};

}  // namespace

PlainModule plain_module(const Part& part) { return Simplifier(part).run(); }

}  // namespace clshadow::spirv
