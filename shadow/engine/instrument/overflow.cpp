// A compiler may wrap a signed sum that overflows, or carry on as if the type were wider. The two
// agree in the low bits, so an overflow shows only where the value is compared, divided, shifted
// down or widened. There the value is worked out both ways, and the choice is left open.

#include <llvm/IR/Operator.h>

#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

using Opcode = llvm::Instruction;

bool may_overflow(const llvm::Value* value) {
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (!sum || !llvm::isa<llvm::OverflowingBinaryOperator>(sum) || !sum->hasNoSignedWrap() ||
      sum->getOpcode() == Opcode::Shl)
    return false;
  // Checking each loop's counter would cost more than all the rest.
  const auto* step = llvm::dyn_cast<llvm::ConstantInt>(sum->getOperand(1));
  return !(step && sum->getOpcode() != Opcode::Mul && step->getValue().abs().ult(1024) &&
           llvm::isa<llvm::PHINode>(sum->getOperand(0)));
}

bool shows_overflow(const llvm::Instruction& user) {
  const auto feeds = [&](unsigned opcode) {
    return [opcode](const llvm::User* next) { return llvm::Operator::getOpcode(next) == opcode; };
  };
  switch (user.getOpcode()) {
    case Opcode::ICmp: return llvm::cast<llvm::ICmpInst>(user).isSigned();
    case Opcode::SDiv:
    case Opcode::SRem:
    case Opcode::SIToFP: return true;
    // `h ^ h >> 13` mixes bits on purpose.
    case Opcode::AShr: return llvm::none_of(user.users(), feeds(Opcode::Xor));
    // An index that has wrapped is found out of bounds.
    case Opcode::SExt: return !llvm::all_of(user.users(), feeds(Opcode::GetElementPtr));
    default: return false;
  }
}

class Widening {
 public:
  Widening(Build& build, llvm::Function& function) : build_(build) {
    std::vector<llvm::Instruction*> pending = instructions_of(function);
    std::erase_if(pending, [](const llvm::Instruction* one) {
      return !may_overflow(one) ||
             !(one->getType()->isIntegerTy(32) || one->getType()->isIntegerTy(64));
    });
    while (!pending.empty()) {
      llvm::Instruction* next = pending.back();
      pending.pop_back();
      if (!wide_.try_emplace(next, nullptr).second) continue;
      for (llvm::User* user : next->users())
        if (llvm::isa<llvm::PHINode>(user)) pending.push_back(llvm::cast<llvm::Instruction>(user));
    }
  }

  void mark(llvm::Instruction& user) {
    if (!shows_overflow(user) ||
        llvm::none_of(user.operands(), [&](llvm::Value* one) { return wide_.contains(one); }))
      return;
    Builder builder(&user);
    std::vector<llvm::Value*> operands;
    llvm::Value* differs = builder.getFalse();
    Site site{.kind = Sighting::Kind::overflow};
    for (llvm::Value* operand : user.operands()) {
      operands.push_back(widened(operand, builder));
      if (!wide_.contains(operand)) continue;
      differs = builder.CreateOr(builder.CreateICmpNE(operands.back(), extended(operand, builder)),
                                 differs);
      site.related = places_of(*llvm::cast<llvm::Instruction>(operand));
    }
    llvm::Value* takes_wide =
        builder.CreateIsNotNull(open_bits(builder, differs, build_.add_site(user, site)));
    for (unsigned i = 0; i < operands.size(); ++i)
      operands[i] =
          builder.CreateSelect(takes_wide, operands[i], extended(user.getOperand(i), builder));
    llvm::Value* result = redone(user, operands, builder);
    // Only in its own width can the least number be divided by -1 with no result.
    if (user.isIntDivRem())
      result = builder.CreateSelect(takes_wide, result, builder.Insert(user.clone()));
    user.replaceAllUsesWith(result);
    done_.push_back(&user);
  }

  // Only now, so that no new instruction takes the address of one that is in the map.
  void erase_replaced() {
    for (llvm::Instruction* user : done_) user->eraseFromParent();
  }

 private:
  static llvm::Value* extended(llvm::Value* value, Builder& builder) {
    return builder.CreateSExt(value, builder.getIntNTy(2 * value->getType()->getIntegerBitWidth()));
  }

  static llvm::Value* redone(llvm::Instruction& user, const std::vector<llvm::Value*>& operands,
                             Builder& builder) {
    if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&user))
      return builder.CreateICmp(comparison->getPredicate(), operands[0], operands[1]);
    if (user.getOpcode() == Opcode::SIToFP)
      return builder.CreateSIToFP(operands[0], user.getType());
    return builder.CreateSExtOrTrunc(
        user.getOpcode() == Opcode::SExt
            ? operands[0]
            : builder.CreateBinOp(static_cast<Opcode::BinaryOps>(user.getOpcode()), operands[0],
                                  operands[1]),
        user.getType());
  }

  // `at` is where a value that cannot have overflowed is extended.
  llvm::Value* widened(llvm::Value* value, Builder& at) {
    const auto known = wide_.find(value);
    if (known == wide_.end()) return extended(value, at);
    if (known->second) return known->second;
    auto* narrow = llvm::cast<llvm::Instruction>(value);
    Builder builder(narrow);
    auto* merge = llvm::dyn_cast<llvm::PHINode>(narrow);
    if (!merge) {
      llvm::Value* left = widened(narrow->getOperand(0), builder);
      llvm::Value* right = widened(narrow->getOperand(1), builder);
      // A loop may have led back here.
      if (!known->second)
        known->second =
            builder.CreateBinOp(static_cast<Opcode::BinaryOps>(narrow->getOpcode()), left, right);
      return known->second;
    }
    llvm::PHINode* wide =
        builder.CreatePHI(builder.getIntNTy(2 * value->getType()->getIntegerBitWidth()), 2);
    known->second = wide;
    for (llvm::BasicBlock* from : merge->blocks()) {
      Builder end(from->getTerminator());
      const int twin = wide->getBasicBlockIndex(from);
      wide->addIncoming(twin >= 0 ? wide->getIncomingValue(twin)
                                  : widened(merge->getIncomingValueForBlock(from), end),
                        from);
    }
    return wide;
  }

  Build& build_;
  // The values that may have overflowed, each with its wide twin once that has been made.
  std::map<llvm::Value*, llvm::Value*> wide_;
  std::vector<llvm::Instruction*> done_;
};

}  // namespace

void mark_signed_overflow(Build& build, llvm::Function& function) {
  Widening widening(build, function);
  for (llvm::Instruction* instruction : instructions_of(function)) widening.mark(*instruction);
  widening.erase_replaced();
}

}  // namespace clshadow::engine
