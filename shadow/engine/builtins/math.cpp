// The mathematical, common and geometric functions.

#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/builtins/math_library.h"

namespace clshadow::engine {
namespace {

namespace intrinsic = llvm::Intrinsic;

llvm::Value* from_library(Call& call, MathFunction function, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> values) {
  llvm::Type* wide = call.getDoubleTy();
  const int precision = values[0]->getType()->getScalarType()->getFPMantissaWidth();
  return call.by_lanes(result, [&](unsigned i) {
    std::array<llvm::Value*, 3> arguments{nullptr, llvm::ConstantFP::get(wide, 0),
                                          llvm::ConstantFP::get(wide, precision)};
    for (size_t k = 0; k < values.size(); ++k) {
      llvm::Value* value = call.lane(values[k], i);
      arguments.at(k) = value->getType()->isIntegerTy() ? call.CreateSIToFP(value, wide)
                                                        : call.CreateFPExt(value, wide);
    }
    llvm::Value* value = call.compute(reinterpret_cast<uintptr_t>(function), wide, arguments);
    llvm::Type* scalar = result->getScalarType();
    return scalar->isIntegerTy()
               ? call.CreateIntrinsic(intrinsic::fptosi_sat, {scalar, wide}, {value})
               : call.CreateFPTrunc(value, scalar);
  });
}

llvm::Value* call_library(Call& call, llvm::StringRef name, const MathEntry& entry) {
  std::vector<llvm::Value*> values(call.instruction.arg_begin(), call.instruction.arg_end());
  if (entry.second) {
    llvm::Value* pointer = values.back();
    values.pop_back();
    const bool stores_integers = name == "frexp" || name == "lgamma_r" || name == "remquo";
    llvm::Type* type =
        stores_integers ? call.type()->getWithNewType(call.getInt32Ty()) : call.type();
    call.CreateStore(from_library(call, entry.second, type, values), pointer);
  }
  return from_library(call, entry.result, call.type(), values);
}

llvm::Value* clamped(Call& call, llvm::Value* value, llvm::Value* low, llvm::Value* high) {
  return call.CreateMinNum(call.CreateMaxNum(value, low), high);
}

llvm::Value* lower_formula(Call& call, llvm::StringRef name) {
  const auto number = [&](double value) { return llvm::ConstantFP::get(call.type(), value); };
  if (name == "mad") return call.CreateFAdd(call.CreateFMul(call[0], call[1]), call[2]);
  if (name == "divide") return call.CreateFDiv(call[0], call[1]);
  if (name == "recip") return call.CreateFDiv(number(1), call[0]);
  if (name == "rsqrt")
    return call.CreateFDiv(number(1), call.CreateUnaryIntrinsic(intrinsic::sqrt, call[0]));
  if (name == "clamp")
    return call.unless_undefined(clamped(call, call[0], call.spread(1), call.spread(2)),
                                 call.CreateFCmpOGT(call.spread(1), call.spread(2)));
  if (name == "mix")
    return call.CreateFAdd(call[0],
                           call.CreateFMul(call.CreateFSub(call[1], call[0]), call.spread(2)));
  if (name == "step")
    return call.CreateSelect(call.CreateFCmpOLT(call[1], call.spread(0)), number(0), number(1));
  if (name == "nan") return llvm::ConstantFP::getQNaN(call.type());
  if (name != "smoothstep") return nullptr;
  llvm::Value* low = call.spread(0);
  llvm::Value* t = clamped(
      call, call.CreateFDiv(call.CreateFSub(call[2], low), call.CreateFSub(call.spread(1), low)),
      number(0), number(1));
  return call.unless_undefined(
      call.CreateFMul(call.CreateFMul(t, t), call.CreateFSub(number(3), call.CreateFAdd(t, t))),
      call.CreateOr(call.CreateFCmpUGE(low, call.spread(1)), call.CreateFCmpUNO(call[2], call[2])));
}

llvm::Value* dot_product(Call& call, llvm::Value* a, llvm::Value* b) {
  llvm::Value* products = call.CreateFMul(a, b);
  llvm::Value* sum = call.lane(products, 0);
  for (unsigned i = 1; i < lanes_of(a->getType()); ++i)
    sum = call.CreateFAdd(sum, call.lane(products, i));
  return sum;
}

// As a double. No square may overflow on the way.
llvm::Value* length_of(Call& call, llvm::Value* value) {
  llvm::Value* wide = call.CreateFPExt(value, value->getType()->getWithNewType(call.getDoubleTy()));
  if (wide != value)
    return call.CreateUnaryIntrinsic(intrinsic::sqrt, dot_product(call, wide, wide));
  llvm::Value* length = call.CreateUnaryIntrinsic(intrinsic::fabs, call.lane(value, 0));
  for (unsigned i = 1; i < lanes_of(value->getType()); ++i)
    length = from_library(call, math_function("hypot")->result, call.getDoubleTy(),
                          {length, call.lane(value, i)});
  return length;
}

llvm::Value* normalized(Call& call) {
  llvm::Type* type = call.type();
  llvm::Value* are_infinite = call.CreateFCmpOEQ(
      call.CreateUnaryIntrinsic(intrinsic::fabs, call[0]), llvm::ConstantFP::getInfinity(type));
  llvm::Value* direction =
      call.CreateSelect(are_infinite, call.CreateCopySign(llvm::ConstantFP::get(type, 1), call[0]),
                        call.CreateFMul(llvm::ConstantFP::get(type, 0), call[0]));
  llvm::Value* value = call.CreateSelect(
      type->isVectorTy() ? call.CreateOrReduce(are_infinite) : are_infinite, direction, call[0]);
  llvm::Value* length = length_of(call, value);
  length =
      call.CreateSelect(call.CreateFCmpOEQ(length, llvm::ConstantFP::get(length->getType(), 0)),
                        llvm::ConstantFP::get(length->getType(), 1), length);
  return call.by_lanes(type, [&](unsigned i) {
    return call.CreateFPTrunc(
        call.CreateFDiv(call.CreateFPExt(call.lane(value, i), length->getType()), length),
        type->getScalarType());
  });
}

llvm::Value* cross_product(Call& call) {
  return call.by_lanes(call.type(), [&](unsigned i) -> llvm::Value* {
    if (i == 3) return llvm::ConstantFP::get(call.type()->getScalarType(), 0);
    const auto product = [&](unsigned a, unsigned b) {
      return call.CreateFMul(call.lane(call[0], a % 3), call.lane(call[1], b % 3));
    };
    return call.CreateFSub(product(i + 1, i + 2), product(i + 2, i + 1));
  });
}

}  // namespace

llvm::Value* lower_math(Call& call) {
  if (call.size() == 0 || !(call[0]->getType()->isFPOrFPVectorTy() || call.name == "nan"))
    return nullptr;
  llvm::StringRef name = call.name;
  if (!name.consume_front("native_")) name.consume_front("half_");
  const intrinsic::ID id = llvm::StringSwitch<intrinsic::ID>(name)
                               .Case("sqrt", intrinsic::sqrt)
                               .Case("fabs", intrinsic::fabs)
                               .Case("floor", intrinsic::floor)
                               .Case("ceil", intrinsic::ceil)
                               .Case("trunc", intrinsic::trunc)
                               .Case("rint", intrinsic::roundeven)
                               .Case("round", intrinsic::round)
                               .Case("fma", intrinsic::fma)
                               .Case("copysign", intrinsic::copysign)
                               .Cases("fmin", "min", intrinsic::minnum)
                               .Cases("fmax", "max", intrinsic::maxnum)
                               .Default(intrinsic::not_intrinsic);
  if (id != intrinsic::not_intrinsic) {
    std::vector<llvm::Value*> values;
    for (unsigned i = 0; i < call.size(); ++i) values.push_back(call.spread(i));
    llvm::Value* result = call.CreateIntrinsic(id, {call.type()}, values);
    return name == "min" || name == "max"
               ? call.unless_undefined(result, call.CreateFCmpUNO(values[0], values[1]))
               : result;
  }
  const MathEntry* entry = math_function(name);
  return entry ? call_library(call, name, *entry) : lower_formula(call, name);
}

llvm::Value* lower_geometry(Call& call) {
  if (!call.type()->isFPOrFPVectorTy()) return nullptr;
  llvm::StringRef name = call.name;
  name.consume_front("fast_");
  if (name == "dot") return dot_product(call, call[0], call[1]);
  if (name == "cross") return cross_product(call);
  if (name == "normalize") return normalized(call);
  if (name == "length") return call.CreateFPTrunc(length_of(call, call[0]), call.type());
  if (name != "distance") return nullptr;
  return call.CreateFPTrunc(length_of(call, call.CreateFSub(call[0], call[1])), call.type());
}

}  // namespace clshadow::engine
