// The convert_ functions, and vload and vstore in all their forms.

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/builtins/math_library.h"

namespace clshadow::engine {
namespace {

llvm::Value* saturated(Call& call, bool to_unsigned) {
  llvm::Value* value = call[0];
  const unsigned from = value->getType()->getScalarSizeInBits();
  const unsigned to = call.type()->getScalarSizeInBits();
  const bool from_unsigned = call.is_unsigned();
  const auto limit = [&](llvm::Intrinsic::ID id, const llvm::APInt& bound) {
    value = call.CreateBinaryIntrinsic(id, value, llvm::ConstantInt::get(value->getType(), bound));
  };
  if (!from_unsigned && (to_unsigned || to < from))
    limit(llvm::Intrinsic::smax,
          to_unsigned ? llvm::APInt(from, 0) : llvm::APInt::getSignedMinValue(to).sext(from));
  if (const unsigned value_bits = to - (to_unsigned ? 0 : 1);
      value_bits < from - (from_unsigned ? 0 : 1))
    limit(from_unsigned ? llvm::Intrinsic::umin : llvm::Intrinsic::smin,
          llvm::APInt::getLowBitsSet(from, value_bits));
  return value;
}

llvm::Value* float_to_integer(Call& call, bool to_unsigned, bool saturates) {
  namespace id = llvm::Intrinsic;
  llvm::Value* value = call[0];
  if (const char mode = call.rounding(); mode != '\0' && mode != 'z')
    value = call.CreateUnaryIntrinsic(
        mode == 'e' ? id::roundeven : (mode == 'p' ? id::ceil : id::floor), value);
  if (!saturates)
    return to_unsigned ? call.CreateFPToUI(value, call.type())
                       : call.CreateFPToSI(value, call.type());
  if (value->getType()->getScalarType()->isHalfTy())
    value = call.CreateFPExt(value, value->getType()->getWithNewType(call.getFloatTy()));
  return call.CreateIntrinsic(to_unsigned ? id::fptoui_sat : id::fptosi_sat,
                              {call.type(), value->getType()}, {value});
}

}  // namespace

llvm::Value* round_to(Call& call, llvm::Value* value, bool is_unsigned, llvm::Type* type) {
  const bool is_integer = value->getType()->isIntOrIntVectorTy();
  if (call.rounding() == '\0' || call.rounding() == 'e') {
    if (!is_integer) return call.CreateFPCast(value, type);
    return is_unsigned ? call.CreateUIToFP(value, type) : call.CreateSIToFP(value, type);
  }
  llvm::Value* precision = call.getInt64(type->getScalarType()->getFPMantissaWidth());
  llvm::Value* direction = call.getInt64(call.rounding());
  return call.by_lanes(type, [&](unsigned i) {
    llvm::Value* one = call.lane(value, i);
    llvm::Type* wide = call.getDoubleTy();
    llvm::Value* exact =
        is_integer ? call.compute(reinterpret_cast<uintptr_t>(round_integer), wide,
                                  {call.CreateIntCast(one, call.getInt64Ty(), !is_unsigned),
                                   call.getInt64(is_unsigned ? 1 : 0), precision, direction})
                   : call.compute(reinterpret_cast<uintptr_t>(round_double), wide,
                                  {call.CreateFPExt(one, wide), precision, direction});
    return call.CreateFPTrunc(exact, type->getScalarType());
  });
}

llvm::Value* lower_conversion(Call& call) {
  if (!call.name.startswith("convert_")) return nullptr;
  if (call.type()->isFPOrFPVectorTy())
    return round_to(call, call[0], call.is_unsigned(), call.type());
  const bool to_unsigned = call.name.startswith("convert_u");
  const bool saturates = call.name.contains("_sat");
  if (call[0]->getType()->isFPOrFPVectorTy()) return float_to_integer(call, to_unsigned, saturates);
  return call.CreateIntCast(saturates ? saturated(call, to_unsigned) : call[0], call.type(),
                            !call.is_unsigned());
}

llvm::Value* lower_vector_data(Call& call) {
  const bool stores = call.name.startswith("vstore");
  if (!stores && !call.name.startswith("vload")) return nullptr;
  llvm::Type* type = stores ? call[0]->getType() : call.type();
  const bool of_halves = call.name.contains("_half");
  llvm::Type* in_memory = of_halves ? type->getWithNewType(call.getHalfTy()) : type;
  const bool is_aligned = call.name.contains("a_half");
  const uint64_t lane_bytes = in_memory->getScalarSizeInBits() / 8;
  const uint64_t stride =
      lane_bytes * (is_aligned ? llvm::PowerOf2Ceil(lanes_of(type)) : lanes_of(type));
  const llvm::Align alignment(is_aligned ? stride : lane_bytes);
  llvm::Value* pointer = byte_offset(call, call[call.size() - 1],
                                     call.CreateMul(call[call.size() - 2], call.getInt64(stride)));
  if (stores)
    return call.CreateAlignedStore(of_halves ? round_to(call, call[0], false, in_memory) : call[0],
                                   pointer, alignment);
  llvm::Value* value = call.CreateAlignedLoad(in_memory, pointer, alignment);
  return of_halves ? call.CreateFPExt(value, type) : value;
}

}  // namespace clshadow::engine
