#include "shadow/source/spirv/plain_module.h"

#include <algorithm>
#include <set>

#include "shadow/source/spirv/built_in_pointers.h"

namespace clshadow::spirv {
namespace {

using Words = std::vector<uint32_t>;

// Those that say something of the id that comes first.
bool is_annotation(const Instruction& one) {
  return one.is_one_of({spv::OpName, spv::OpMemberName, spv::OpDecorate, spv::OpMemberDecorate,
                        spv::OpDecorateId, spv::OpDecorateString, spv::OpMemberDecorateString,
                        spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpTypeForwardPointer});
}

// Vendors' decorations and modes, which start here, only tune the code or loosen its rounding.
bool is_hint(const Instruction& one) {
  constexpr uint32_t kFirstOfVendors = 5000;
  if (one.op == spv::OpDecorate && one[1] == spv::DecorationFPFastMathMode) return true;
  return one[1] >= kFirstOfVendors &&
         one.is_one_of({spv::OpDecorate, spv::OpDecorateId, spv::OpDecorateString,
                        spv::OpExecutionMode, spv::OpExecutionModeId});
}

// The ids that a kernel and those in `pending` need. Any operand is taken for an id, which at worst
// keeps too much.
std::set<uint32_t> needs_of(const Module& module, uint32_t kernel, std::vector<uint32_t> pending) {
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

void append(Words& words, spv::Op op, const Words& operands) {
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  words.insert(words.end(), operands.begin(), operands.end());
}

void append(Words& words, const Instruction& one) {
  Words operands;
  if (one.type != 0) operands.push_back(one.type);
  if (one.result != 0) operands.push_back(one.result);
  operands.insert(operands.end(), one.operands.begin(), one.operands.end());
  append(words, one.op, operands);
}

class Simplifier {
 public:
  Simplifier(const Module& module, uint32_t kernel, bool is_linked)
      : module_(module),
        kernel_(kernel),
        needed_(needs_of(module, kernel, is_linked ? module.exports() : Words())),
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
    Words words(module_.header().begin(), module_.header().end());
    words[1] = std::min(words[1], kNewestVersion);
    words[3] = bound_;
    for (const Words* part : {&front_, &definitions_, &code_})
      words.insert(words.end(), part->begin(), part->end());
    return {{reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)},
            std::move(lines_.chains)};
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
    const bool defines = (one.result != 0 && !one.is_one_of({spv::OpExtInstImport, spv::OpString,
                                                             spv::OpDecorationGroup})) ||
                         one.op == spv::OpTypeForwardPointer;
    append(defines ? definitions_ : front_, one);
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
    Words linkage(2 + kLineMarker.size() / sizeof(uint32_t) + 1);
    linkage[0] = marker_;
    linkage[1] = spv::DecorationLinkageAttributes;
    kLineMarker.copy(reinterpret_cast<char*>(&linkage[2]), kLineMarker.size());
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
