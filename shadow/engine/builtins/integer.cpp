#include "shadow/engine/builtins/call.h"
#include "shadow/engine/instrument/markers.h"

namespace clshadow::engine {
namespace {

class IntegerCall {
 public:
  explicit IntegerCall(Call& call)
      : call_(call),
        is_signed_(!call.is_unsigned()),
        bits_(call[0]->getType()->getScalarSizeInBits()) {}

  llvm::Value* lower() {
    namespace id = llvm::Intrinsic;
    const llvm::StringRef name = call_.name;
    if (name == "min") return least(call_[0], call_.spread(1));
    if (name == "max") return greatest(call_[0], call_.spread(1));
    if (name == "clamp")
      return call_.unless_undefined(
          least(greatest(call_[0], call_.spread(1)), call_.spread(2)),
          call_.CreateICmp(is_signed_ ? llvm::CmpInst::ICMP_SGT : llvm::CmpInst::ICMP_UGT,
                           call_.spread(1), call_.spread(2)));
    if (name == "add_sat") return either(id::sadd_sat, id::uadd_sat, call_[0], call_[1]);
    if (name == "sub_sat") return either(id::ssub_sat, id::usub_sat, call_[0], call_[1]);
    if (name == "abs")
      return is_signed_ ? call_.CreateBinaryIntrinsic(id::abs, call_[0], call_.getFalse())
                        : call_[0];
    if (name == "abs_diff")
      return call_.CreateSub(greatest(call_[0], call_[1]), least(call_[0], call_[1]));
    if (name == "clz") return call_.CreateBinaryIntrinsic(id::ctlz, call_[0], call_.getFalse());
    if (name == "ctz") return call_.CreateBinaryIntrinsic(id::cttz, call_[0], call_.getFalse());
    if (name == "popcount") return call_.CreateUnaryIntrinsic(id::ctpop, call_[0]);
    if (name == "bit_reverse") return call_.CreateUnaryIntrinsic(id::bitreverse, call_[0]);
    if (name == "rotate")
      return call_.CreateIntrinsic(id::fshl, {call_.type()}, {call_[0], call_[0], call_[1]});
    if (name == "mul24") return narrow_product();
    if (name == "mad24") return call_.CreateAdd(narrow_product(), call_[2]);
    return lower_with_wide_numbers();
  }

 private:
  llvm::Value* either(llvm::Intrinsic::ID if_signed, llvm::Intrinsic::ID if_not, llvm::Value* a,
                      llvm::Value* b) {
    return call_.CreateBinaryIntrinsic(is_signed_ ? if_signed : if_not, a, b);
  }
  llvm::Value* least(llvm::Value* a, llvm::Value* b) {
    return either(llvm::Intrinsic::smin, llvm::Intrinsic::umin, a, b);
  }
  llvm::Value* greatest(llvm::Value* a, llvm::Value* b) {
    return either(llvm::Intrinsic::smax, llvm::Intrinsic::umax, a, b);
  }
  llvm::Value* wide(llvm::Value* value) {
    return call_.CreateIntCast(value, value->getType()->getWithNewBitWidth(2 * bits_), is_signed_);
  }
  llvm::Value* shifted_down(llvm::Value* value, unsigned bits) {
    return call_.CreateTrunc(call_.CreateLShr(value, bits), call_.type());
  }

  llvm::Value* lower_with_wide_numbers() {
    const llvm::StringRef name = call_.name;
    if (name == "upsample")
      return call_.CreateOr(call_.CreateShl(wide(call_[0]), bits_),
                            call_.CreateZExt(call_[1], call_.type()));
    if (name == "hadd" || name == "rhadd") {
      llvm::Value* sum = call_.CreateAdd(wide(call_[0]), wide(call_[1]));
      return shifted_down(
          call_.CreateAdd(sum, llvm::ConstantInt::get(sum->getType(), name == "rhadd" ? 1 : 0)), 1);
    }
    if (name != "mul_hi" && name != "mad_hi" && name != "mad_sat") return nullptr;
    llvm::Value* product = call_.CreateMul(wide(call_[0]), wide(call_[1]));
    if (name == "mul_hi") return shifted_down(product, bits_);
    if (name == "mad_hi") return call_.CreateAdd(shifted_down(product, bits_), call_[2]);
    const auto bound = [&](const llvm::APInt& value) {
      return wide(llvm::ConstantInt::get(call_.type(), value));
    };
    using Number = llvm::APInt;
    llvm::Value* sum = call_.CreateAdd(product, wide(call_[2]));
    if (is_signed_) sum = greatest(sum, bound(Number::getSignedMinValue(bits_)));
    return call_.CreateTrunc(least(sum, bound(is_signed_ ? Number::getSignedMaxValue(bits_)
                                                         : Number::getMaxValue(bits_))),
                             call_.type());
  }

  llvm::Value* narrow_product() {
    const auto number = [&](uint64_t value) { return llvm::ConstantInt::get(call_.type(), value); };
    const auto is_too_wide = [&](llvm::Value* factor) {
      return call_.CreateICmpUGE(call_.CreateAdd(factor, number(is_signed_ ? 1 << 23 : 0)),
                                 number(1 << 24));
    };
    // A factor of 0 gives 0, whichever bits of the other are used.
    llvm::Value* is_open = call_.CreateAnd(
        call_.CreateOr(is_too_wide(call_[0]), is_too_wide(call_[1])),
        call_.CreateAnd(call_.CreateIsNotNull(call_[0]), call_.CreateIsNotNull(call_[1])));
    return open_lanes(
        call_, call_.CreateMul(call_[0], call_[1]), is_open,
        call_.build.add_site(call_.instruction, {.kind = Sighting::Kind::narrow_multiply,
                                                 .function = call_.name.str()}));
  }

  Call& call_;
  bool is_signed_;
  unsigned bits_;
};

}  // namespace

llvm::Value* lower_integer(Call& call) {
  if (call.size() == 0 || !call[0]->getType()->isIntOrIntVectorTy()) return nullptr;
  return IntegerCall(call).lower();
}

}  // namespace clshadow::engine
