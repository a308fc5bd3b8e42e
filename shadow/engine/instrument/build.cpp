#include "shadow/engine/instrument/build.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {

uint32_t Build::add_site(const llvm::Instruction& at, Site site) {
  site.places = places_of(at);
  kernel.sites.push_back(std::move(site));
  return static_cast<uint32_t>(kernel.sites.size() - 1);
}

uint32_t Build::add_object(Variable variable) {
  const auto index = static_cast<uint32_t>(kernel.objects.size());
  if (index == object_at(INT64_MAX)) throw NotCovered("the kernel has too many variables");
  kernel.objects.push_back({.variable = std::move(variable), .storage = index});
  return index;
}

llvm::CallInst* Build::call_hook(Builder& builder, uintptr_t address, bool has_result,
                                 llvm::ArrayRef<bool> are_pointers,
                                 llvm::ArrayRef<llvm::Value*> arguments) const {
  std::vector<llvm::Value*> values{group()};
  std::vector<llvm::Type*> types{builder.getPtrTy()};
  for (size_t i = 0; i < arguments.size(); ++i) {
    llvm::Value* value = arguments[i];
    if (!are_pointers[i])
      value = value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                              : builder.CreateZExt(value, builder.getInt64Ty());
    values.push_back(value);
    types.push_back(value->getType());
  }
  llvm::CallInst* call =
      builder.CreateCall(llvm::FunctionType::get(
                             has_result ? builder.getInt64Ty() : builder.getVoidTy(), types, false),
                         host_pointer(builder, address), values);
  call->setDoesNotThrow();
  for (unsigned i = 0; i < types.size(); ++i)
    if (types[i]->isPointerTy()) call->addParamAttr(i, llvm::Attribute::NoCapture);
  return call;
}

llvm::CallInst* Build::call_atomic(Builder& builder, uint32_t site, llvm::Value* pointer,
                                   llvm::Value* operand, llvm::Value* expected) {
  const auto bits = [&](llvm::Value* value) -> llvm::Value* {
    if (!value) return builder.getInt64(0);
    return builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
  };
  llvm::CallInst* call = call_hook(
      builder, hook::atomic, {builder.getInt64(site), pointer, bits(operand), bits(expected)});
  hooked.push_back({call, pointer, site});
  return call;
}

llvm::AllocaInst* Build::scratch(Builder& builder, llvm::Type* type) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return unchecked(Builder(&entry, entry.begin()).CreateAlloca(type));
}

Place place_in(llvm::StringRef file, unsigned line) {
  return {line, file == llvm::StringRef(kMainFile) ? "" : file.str()};
}

std::vector<Place> places_of(const llvm::Instruction& instruction) {
  std::vector<Place> places;
  for (const llvm::DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
    if (at->getLine() > 0) places.push_back(place_in(at->getFilename(), at->getLine()));
  return places;
}

llvm::Value* byte_offset(Builder& builder, llvm::Value* pointer, llvm::Value* offset) {
  return builder.CreateGEP(builder.getInt8Ty(), pointer, offset);
}

llvm::Value* load_member(Builder& builder, llvm::Type* type, llvm::Value* base, uint64_t offset) {
  llvm::LoadInst* load = unchecked(builder.CreateAlignedLoad(
      type, byte_offset(builder, base, builder.getInt64(offset)), llvm::Align(1)));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

llvm::Value* from_word(Builder& builder, llvm::Value* word, llvm::Type* type) {
  return builder.CreateBitCast(
      builder.CreateZExtOrTrunc(word, builder.getIntNTy(type->getScalarSizeInBits())), type);
}

Scalar scalar_of(const llvm::Type* type, bool is_unsigned) {
  const unsigned size = llvm::Log2_32(std::max(type->getScalarSizeInBits() / 8, 1U));
  if (type->isFPOrFPVectorTy())
    return static_cast<Scalar>(static_cast<unsigned>(Scalar::f16) + size - 1);
  return static_cast<Scalar>(2 * size + (is_unsigned ? 1 : 0));
}

llvm::Value* host_pointer(Builder& builder, uintptr_t address) {
  return builder.CreateIntToPtr(builder.getInt64(address), builder.getPtrTy());
}

}  // namespace clshadow::engine
