#include "shadow/source/spirv/spirv_facts.h"

#include <algorithm>
#include <list>
#include <set>
#include <utility>

#include "shadow/model/spirv_modules.h"
#include "shadow/model/text.h"
#include "shadow/source/spirv/module.h"

namespace clshadow {
namespace {

using Shape = TypeFacts::Shape;

using spirv::Instruction;

Space space_of_storage(uint32_t storage) {
  switch (storage) {
    case spv::StorageClassCrossWorkgroup: return Space::global;
    case spv::StorageClassUniformConstant: return Space::constant;
    case spv::StorageClassWorkgroup: return Space::local;
    case spv::StorageClassGeneric: return Space::generic;
    default: return Space::private_memory;
  }
}

bool is_between(spv::Op op, spv::Op first, spv::Op last) { return op >= first && op <= last; }

class FactReader {
 public:
  FactReader(std::string_view binary, KernelFacts& facts)
      : module_(binary), facts_(facts), types_(module_, facts.types) {}

  // False if the module has no such kernel.
  bool read_kernel(const std::string& name) {
    const uint32_t kernel = module_.kernel(name);
    std::vector<uint32_t> parameters;
    for (const Instruction& one : module_.body(kernel)) {
      if (one.op != spv::OpFunctionParameter) break;
      parameters.push_back(origins_[one.result] = one.result);
    }
    read_function(kernel);
    for (const uint32_t id : parameters) facts_.parameters.push_back(parameter_of(id));
    facts_.stored_type = only_stored_type();
    return kernel != 0;
  }

  void read_export(const std::string& name) { read_function(module_.exported(name)); }

  // The names of the functions that it has been seen to call and does not have.
  std::vector<std::string> take_imports() { return std::exchange(imports_, {}); }

 private:
  void read_function(uint32_t function) {
    if (function == 0 || std::ranges::count(functions_, function) > 0) return;
    functions_.push_back(function);
    // The list grows as calls are found.
    for (size_t i = functions_.size() - 1; i < functions_.size(); ++i) {
      if (std::string name = module_.import_name_of(functions_[i]); !name.empty())
        imports_.push_back(std::move(name));
      for (const Instruction& one : module_.body(functions_[i])) read(one);
    }
  }

  [[nodiscard]] uint32_t lane_bits(const Instruction& type, spv::Op kind) const {
    const Instruction& lane = type.op == spv::OpTypeVector ? module_.definition(type[0]) : type;
    return lane.op == kind ? lane[0] : 0;
  }

  // The parameter or variable that a pointer came from, or 0.
  uint32_t origin_of(uint32_t id) {
    return module_.definition(id).op == spv::OpVariable ? id : origins_[id];
  }

  [[nodiscard]] bool is_private(uint32_t origin) const {
    const Instruction& type = module_.type_of(origin);
    return type.op == spv::OpTypePointer && type[0] == spv::StorageClassFunction;
  }

  // What it loads must be of that size too, or an index into it would be counted wrongly.
  std::optional<uint32_t> only_stored_type() {
    if (stored_[0].size() != 1 || facts_.has_atomics || !imports_.empty()) return std::nullopt;
    const uint32_t place = types_.place_of(*stored_[0].begin());
    for (const uint32_t type : loaded_)
      if (const uint32_t other = types_.place_of(type);
          facts_.types[other].size != facts_.types[place].size)
        return std::nullopt;
    return place;
  }

  void read_call(const Instruction& call) {
    const std::span<const Instruction> body = module_.body(call[0]);
    const bool is_first = std::ranges::count(functions_, call[0]) == 0;
    if (is_first) functions_.push_back(call[0]);
    for (size_t i = 0; i < body.size() && body[i].op == spv::OpFunctionParameter; ++i) {
      const uint32_t given = origin_of(call[i + 1]);
      uint32_t& origin = origins_[body[i].result];
      origin = is_first || origin == given ? given : 0;
    }
  }

  void read_copy(const Instruction& copy) {
    const uint32_t target = origin_of(copy[0]);
    // It stores bytes of any type.
    if (target == 0) stored_[0].insert({0, copy.op});
    // Unoptimised code takes a whole struct, and then loads the pointers from its own.
    const Instruction& type = module_.type_of(target);
    if (type.op == spv::OpTypePointer && !is_private(origin_of(copy[1]))) {
      const uint32_t place = types_.place_of(type[1]);
      facts_.may_follow_pointers |= !facts_.types[place].pointers.empty();
    }
  }

  void read_pointers(const Instruction& one) {
    const bool gives_pointer = module_.definition(one.type).op == spv::OpTypePointer;
    if (is_between(one.op, spv::OpAccessChain, spv::OpPtrAccessChain) ||
        one.is_one_of({spv::OpInBoundsPtrAccessChain, spv::OpBitcast, spv::OpPtrCastToGeneric,
                       spv::OpGenericCastToPtr, spv::OpCopyObject, spv::OpPhi}))
      origins_[one.result] = origin_of(one[0]);
    if (one.op == spv::OpFunctionCall) read_call(one);
    if (one.op == spv::OpConvertUToPtr ||
        (one.op == spv::OpLoad && gives_pointer && !is_private(origin_of(one[0]))))
      facts_.may_follow_pointers = true;
    if (one.is_one_of({spv::OpConvertPtrToU, spv::OpPtrDiff}))
      facts_.makes_numbers_of_pointers = true;
    facts_.compares_pointers |= one.is_one_of({spv::OpPtrEqual, spv::OpPtrNotEqual});
    if (one.op == spv::OpLoad && origin_of(one[0]) == 0) loaded_.insert(one.type);
    if (one.is_one_of({spv::OpCopyMemory, spv::OpCopyMemorySized})) read_copy(one);
    if (one.op != spv::OpStore) return;
    stored_[origin_of(one[0])].insert(module_.definition(one[1]).type);
    if (module_.type_of(one[1]).op == spv::OpTypePointer && !is_private(origin_of(one[0])))
      facts_.may_follow_pointers = true;
  }

  void read_arithmetic(const Instruction& one) {
    const bool computes =
        one.op == spv::OpExtInst || one.op == spv::OpAtomicFAddEXT ||
        is_between(one.op, spv::OpConvertFToU, spv::OpFConvert) ||
        is_between(one.op, spv::OpFAdd, spv::OpDot) ||
        one.is_one_of({spv::OpGroupFAdd, spv::OpGroupFMulKHR, spv::OpGroupNonUniformFAdd,
                       spv::OpGroupNonUniformFMul, spv::OpImageSampleExplicitLod});
    const uint32_t bits = computes ? lane_bits(module_.definition(one.type), spv::OpTypeFloat) : 0;
    facts_.computes_with_floats |= bits != 0;
    facts_.computes_with_half |= bits == 16;
  }

  void read_variable(const Instruction& variable) {
    if (!variables_.insert(variable.result).second) return;
    const uint32_t storage = variable[0];
    const auto is_built_in = [&](std::initializer_list<spv::BuiltIn> kinds) {
      return std::ranges::any_of(kinds, [&](spv::BuiltIn kind) {
        return module_.is_decorated(variable.result, spv::DecorationBuiltIn, kind);
      });
    };
    if (is_built_in({spv::BuiltInSubgroupSize, spv::BuiltInSubgroupMaxSize,
                     spv::BuiltInNumSubgroups, spv::BuiltInSubgroupId,
                     spv::BuiltInSubgroupLocalInvocationId}))
      facts_.group_uses = facts_.sub_group_uses = {Place()};
    if (is_built_in({spv::BuiltInLocalInvocationId, spv::BuiltInLocalInvocationIndex,
                     spv::BuiltInWorkgroupId, spv::BuiltInWorkgroupSize, spv::BuiltInNumWorkgroups,
                     spv::BuiltInEnqueuedWorkgroupSize}))
      facts_.group_uses = {Place()};
    if (storage == spv::StorageClassWorkgroup) {
      const ElementType type = facts_.types[types_.place_of(module_.definition(variable.type)[1])];
      facts_.locals.push_back({module_.name_of(variable.result), type.size, type});
    }
    if (storage == spv::StorageClassCrossWorkgroup &&
        !module_.is_decorated(variable.result, spv::DecorationConstant) &&
        !module_.is_decorated(variable.result, spv::DecorationBuiltIn) &&
        module_.exported(std::string(spirv::kFailedAssertion)) != variable.result)
      facts_.obstacle = Skip::program_variables;
  }

  void read(const Instruction& one) {
    constexpr uint32_t kPrintf = 184;
    read_pointers(one);
    read_arithmetic(one);
    const bool takes_pointer_first =
        is_between(one.op, spv::OpLoad, spv::OpInBoundsPtrAccessChain) ||
        is_between(one.op, spv::OpConvertPtrToU, spv::OpBitcast) ||
        is_between(one.op, spv::OpAtomicLoad, spv::OpAtomicXor);
    for (size_t i = 0; i < one.operands.size(); ++i)
      if (const Instruction& operand = module_.definition(one[i]);
          operand.op == spv::OpVariable &&
          (one.op == spv::OpFunctionCall || (i == 0 && takes_pointer_first)))
        read_variable(operand);
    if (is_between(one.op, spv::OpAtomicLoad, spv::OpAtomicXor) ||
        one.is_one_of({spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT}))
      facts_.has_atomics = facts_.atomics_show_order = true;
    if (one.op == spv::OpControlBarrier ||
        is_between(one.op, spv::OpGroupAsyncCopy, spv::OpGroupSMax))
      facts_.has_barriers = true;
    if (one.op == spv::OpEnqueueKernel) facts_.obstacle = Skip::device_enqueue;
    if (one.op == spv::OpExtInst && one[1] == kPrintf &&
        module_.definition(one[0]).text(0) == "OpenCL.std")
      facts_.prints = facts_.prints_parts_of_lines = true;
  }

  Parameter parameter_of(uint32_t id) {
    const Instruction& type = module_.type_of(id);
    const auto has = [&](spv::FunctionParameterAttribute attribute) {
      return module_.is_decorated(id, spv::DecorationFuncParamAttr, attribute);
    };
    Parameter parameter{.name = module_.name_of(id), .has_atomics = facts_.has_atomics};
    if (parameter.name.empty() || !std::ranges::all_of(parameter.name, is_identifier_char))
      parameter.name = cat("arg", facts_.parameters.size());
    if (type.op == spv::OpTypeImage) parameter.shape = Shape::image;
    if (type.op == spv::OpTypeSampler) parameter.shape = Shape::sampler;
    if (type.op == spv::OpTypePipe) facts_.obstacle = Skip::pipe;
    uint32_t element = type.op == spv::OpTypePointer ? type[1] : type.result;
    if (type.op == spv::OpTypePointer && !has(spv::FunctionParameterAttributeByVal)) {
      parameter.shape = Shape::pointer;
      parameter.space = space_of_storage(type[0]);
      parameter.is_const =
          has(spv::FunctionParameterAttributeNoWrite) || parameter.space == Space::constant;
      // Compilers that have no types for their pointers declare bytes.
      if (const std::set<uint32_t>& stored = stored_[id];
          lane_bits(module_.definition(element), spv::OpTypeInt) == 8 && stored.size() == 1)
        element = *stored.begin();
    }
    parameter.element = facts_.types[types_.place_of(element)];
    facts_.may_follow_pointers |= parameter.shape == Shape::pointer &&
                                  parameter.space != Space::local &&
                                  !parameter.element.pointers.empty();
    return parameter;
  }

  const spirv::Module module_;
  KernelFacts& facts_;
  spirv::Types types_;
  std::vector<uint32_t> functions_;
  std::vector<std::string> imports_;
  std::set<uint32_t> variables_;
  std::map<uint32_t, uint32_t> origins_;
  // By origin, the types of the values that are stored there.
  std::map<uint32_t, std::set<uint32_t>> stored_;
  // The types that are loaded through pointers of no known origin.
  std::set<uint32_t> loaded_;
};

}  // namespace

std::optional<KernelFacts> read_spirv_facts(std::string_view binary, const std::string& kernel) {
  KernelFacts facts{.may_show_address_bits = true};
  std::list<FactReader> readers;
  for (const std::string_view module : spirv_modules(binary)) readers.emplace_back(module, facts);
  if (std::ranges::none_of(readers, [&](FactReader& reader) { return reader.read_kernel(kernel); }))
    return std::nullopt;
  for (bool has_imports = true; std::exchange(has_imports, false);)
    for (FactReader& caller : readers)
      for (const std::string& name : caller.take_imports()) {
        has_imports = true;
        for (FactReader& reader : readers) reader.read_export(name);
      }
  return facts;
}

}  // namespace clshadow
