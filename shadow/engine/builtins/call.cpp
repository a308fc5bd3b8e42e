#include "shadow/engine/builtins/call.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

// Some of clang's own __builtin functions come as these.
bool has_unchecked_effect(const llvm::IntrinsicInst& call) {
  return call.mayReadOrWriteMemory() && !call.isAssumeLikeIntrinsic() &&
         !llvm::isa<llvm::MemIntrinsic>(call) && call.getIntrinsicID() != llvm::Intrinsic::prefetch;
}

// Returns the name of a function that none of them knew, if there is one.
std::string lower_calls(Build& build, llvm::Function& function,
                        std::initializer_list<Lowering> lowerings) {
  std::string unknown;
  for (llvm::CallInst* instruction : instructions_of<llvm::CallInst>(function)) {
    const llvm::Function* callee = instruction->getCalledFunction();
    if (!callee || !callee->isDeclaration() || callee->getName().startswith("clshadow.")) continue;
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(instruction)) {
      if (has_unchecked_effect(*intrinsic)) unknown = callee->getName();
      continue;
    }
    Call call(build, *instruction);
    llvm::Value* result = nullptr;
    for (const Lowering lowering : lowerings)
      if (!result) result = lowering(call);
    if (result)
      replace(*instruction, result);
    else
      unknown = call.name;
  }
  return unknown;
}

}  // namespace

Call::Call(Build& whole, llvm::CallInst& call)
    : Builder(&call),
      build(whole),
      instruction(call),
      demangled_(llvm::demangle(call.getCalledFunction()->getName().str())) {
  const auto [head, list] = llvm::StringRef(demangled_).split('(');
  name = head;
  for (const std::string_view parameter : split(list, ','))
    parameter_types_.emplace_back(parameter);
  parameter_types_.resize(size());
}

bool Call::is_unsigned(unsigned index) const { return contains(parameter_type(index), "unsigned"); }

llvm::Value* Call::spread(unsigned index) {
  llvm::Value* value = (*this)[index];
  return type()->isVectorTy() && !value->getType()->isVectorTy()
             ? CreateVectorSplat(lanes_of(type()), value)
             : value;
}

char Call::rounding() const { return name.drop_back().endswith("_rt") ? name.back() : '\0'; }

llvm::Value* Call::lane(llvm::Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? CreateExtractElement(value, index) : value;
}

llvm::Value* Call::by_lanes(llvm::Type* result, llvm::function_ref<llvm::Value*(unsigned)> make) {
  if (!result->isVectorTy()) return make(0);
  llvm::Value* whole = llvm::PoisonValue::get(result);
  for (unsigned i = 0; i < lanes_of(result); ++i) whole = CreateInsertElement(whole, make(i), i);
  return whole;
}

llvm::Value* Call::unless_undefined(llvm::Value* result, llvm::Value* are_undefined) {
  const uint32_t site =
      build.add_site(instruction, {.kind = Sighting::Kind::bad_operands, .function = name.str()});
  llvm::Value* bits =
      CreateBitCast(result, type()->getWithNewType(getIntNTy(type()->getScalarSizeInBits())));
  return CreateBitCast(open_lanes(*this, bits, are_undefined, site), type());
}

llvm::Value* Call::compute(uintptr_t function, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> values) {
  std::vector<llvm::Type*> types;
  for (llvm::Value* value : values) types.push_back(value->getType());
  llvm::CallInst* call = CreateCall(llvm::FunctionType::get(result, types, false),
                                    host_pointer(*this, function), values);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

unsigned lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

void lower_plain_built_ins(Build& build, llvm::Function& function) {
  lower_calls(build, function,
              {lower_vector_data, lower_conversion, lower_relational, lower_integer, lower_math,
               lower_geometry});
}

void lower_stateful_built_ins(Build& build) {
  const std::string unknown = lower_calls(
      build, *build.step,
      {lower_work_item, lower_atomic, lower_image, lower_memory_function, lower_group_function});
  if (!unknown.empty())
    throw NotCovered(cat("the engine does not know the function `", unknown, '`'));
}

}  // namespace clshadow::engine
