// Barriers, and the functions that a group or a sub-group works out together.

#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/instrument/markers.h"

namespace clshadow::engine {
namespace {

class GroupCall {
 public:
  explicit GroupCall(Call& call) : call_(call), rest_(call.name) {
    site_.action = Step::Action::group_function;
    site_.function = call.name.str();
    is_intels_ = rest_.consume_front("intel_");
    site_.in_sub_group = rest_.consume_front("sub_group_");
    is_group_function_ = site_.in_sub_group || rest_.consume_front("work_group_");
    site_.needs_everyone = !rest_.consume_front("non_uniform_");
  }

  llvm::Value* lower() {
    if (rest_ == "barrier") return barrier();
    if (!is_group_function_) return nullptr;
    if (site_.in_sub_group) call_.build.kernel.uses_sub_groups = true;
    if (rest_ == "all" || rest_ == "any") {
      site_.operation = rest_ == "all" ? Operation::bit_and : Operation::bit_or;
      return exchange(Meeting::reduce, truth_of(call_[0]));
    }
    if (rest_ == "broadcast") return exchange(Meeting::broadcast, call_[0], broadcasting_item());
    if (rest_.consume_front("reduce_")) return combine(Meeting::reduce);
    if (rest_.consume_front("scan_inclusive_")) return combine(Meeting::inclusive_scan);
    if (rest_.consume_front("scan_exclusive_")) return combine(Meeting::exclusive_scan);
    site_.needs_everyone = false;
    if (rest_.consume_front("clustered_reduce_")) return combine(Meeting::reduce, call_[1]);
    if (rest_ == "broadcast_first") return exchange(Meeting::broadcast_first, call_[0]);
    if (rest_ == "elect") return exchange(Meeting::elect, call_.getInt32(0));
    if (rest_ == "ballot")
      return exchange(Meeting::ballot,
                      call_.CreateInsertElement(llvm::Constant::getNullValue(call_.type()),
                                                truth_of(call_[0]), uint64_t{0}));
    if (rest_.startswith("shuffle")) return shuffle();
    return rest_.startswith("block_") ? move_block() : read_ballot();
  }

 private:
  llvm::Value* wide(llvm::Value* value) { return call_.CreateZExt(value, call_.getInt64Ty()); }
  llvm::Value* truth_of(llvm::Value* value) {
    return call_.CreateZExt(call_.CreateIsNotNull(value), call_.getInt32Ty());
  }
  llvm::Value* operand(size_t offset) {
    return byte_offset(
        call_,
        load_member(call_, call_.getPtrTy(), call_.build.item(), offsetof(ItemState, operands)),
        call_.getInt64(offset));
  }
  void pass_selector(llvm::Value* selector) {
    unchecked(call_.CreateStore(wide(selector), operand(offsetof(Operands, selector))));
  }

  llvm::Value* barrier() {
    site_.action = Step::Action::barrier;
    if (const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(call_[0])) {
      site_.fences = static_cast<uint32_t>(flags->getZExtValue());
    } else {
      site_.fences.reset();
      pass_selector(call_[0]);
    }
    if (site_.in_sub_group) call_.build.kernel.uses_sub_groups = true;
    return meet(call_, call_.build.add_site(call_.instruction, site_));
  }

  llvm::Value* exchange(Meeting meeting, llvm::Value* value, llvm::Value* selector = nullptr) {
    site_.meeting = meeting;
    // Drivers make these of barriers and local memory, and kernels have come to rely on it.
    site_.fences = kLocalFence;
    site_.scalar = scalar_of(value->getType(), call_.size() > 0 && call_.is_unsigned());
    site_.bytes = static_cast<uint32_t>(value->getType()->getPrimitiveSizeInBits() / 8);
    unchecked(call_.CreateStore(value, operand(offsetof(Operands, value))));
    pass_selector(selector ? selector : call_.getInt64(0));
    meet(call_, call_.build.add_site(call_.instruction, site_));
    return unchecked(call_.CreateLoad(value->getType(), operand(offsetof(Operands, value))));
  }

  llvm::Value* combine(Meeting meeting, llvm::Value* cluster = nullptr) {
    rest_.consume_front("bitwise_");
    const bool is_logical = rest_.consume_front("logical_");
    const auto operation = llvm::StringSwitch<std::optional<Operation>>(rest_)
                               .Case("add", Operation::add)
                               .Case("mul", Operation::multiply)
                               .Case("min", Operation::minimum)
                               .Case("max", Operation::maximum)
                               .Case("and", Operation::bit_and)
                               .Case("or", Operation::bit_or)
                               .Case("xor", Operation::bit_xor)
                               .Default(std::nullopt);
    if (!operation) return nullptr;
    site_.operation = *operation;
    llvm::Value* result = exchange(meeting, is_logical ? truth_of(call_[0]) : call_[0], cluster);
    return is_logical ? truth_of(result) : result;
  }

  llvm::Value* broadcasting_item() {
    llvm::Value* id = call_.getInt64(0);
    for (unsigned d = call_.size() - 1; d-- > 0;)
      id = call_.CreateAdd(
          call_.CreateMul(id, load_member(call_, call_.getInt64Ty(), call_.build.group(),
                                          offsetof(GroupState, local_size) + d * sizeof(uint64_t))),
          wide(call_[d + 1]));
    return id;
  }

  llvm::Value* shuffle() {
    llvm::Value* distance = wide(call_[call_.size() - 1]);
    if (rest_ == "shuffle") return exchange(Meeting::shuffle, call_[0], distance);
    llvm::Value* me = sub_group_lane(call_);
    if (rest_ == "shuffle_xor")
      return exchange(Meeting::shuffle, call_[0], call_.CreateXor(me, distance));
    const bool down = rest_ == "shuffle_down";
    llvm::Value* source = down ? call_.CreateAdd(me, distance) : call_.CreateSub(me, distance);
    if (!is_intels_) return exchange(Meeting::shuffle, call_[0], source);
    // Intel's form goes on into a second value.
    llvm::Value* width = sub_group_width(call_);
    llvm::Value* wrapped = call_.CreateAnd(source, call_.CreateSub(width, call_.getInt64(1)));
    llvm::Value* near = exchange(Meeting::shuffle, call_[down ? 0 : 1], wrapped);
    llvm::Value* far = exchange(Meeting::shuffle, call_[down ? 1 : 0], wrapped);
    return call_.CreateSelect(call_.CreateICmpULT(source, width), near, far);
  }

  // Lane k of each work-item is k sub-groups further on.
  llvm::Value* move_block() {
    if (call_.parameter_type(0).find("image") != std::string::npos) return nullptr;
    const bool writes = rest_.startswith("block_write");
    llvm::Type* type = writes ? call_[1]->getType() : call_.type();
    return call_.by_lanes(type, [&](unsigned k) -> llvm::Value* {
      llvm::Value* pointer = call_.CreateGEP(
          type->getScalarType(), call_[0],
          call_.CreateAdd(sub_group_lane(call_),
                          call_.CreateMul(sub_group_width(call_), call_.getInt64(k))));
      if (!writes) return call_.CreateLoad(type->getScalarType(), pointer);
      llvm::Value* value = call_.lane(call_[1], k);
      call_.CreateStore(value, pointer);
      return value;
    });
  }

  llvm::Value* read_ballot() {
    if (!rest_.contains("ballot")) return nullptr;
    llvm::Value* bits = call_.CreateBitCast(call_[0], call_.getInt128Ty());
    const auto as_wide = [&](llvm::Value* value) {
      return call_.CreateZExt(value, bits->getType());
    };
    llvm::Value* me = sub_group_lane(call_);
    if (rest_ == "inverse_ballot" || rest_ == "ballot_bit_extract")
      return call_.CreateTrunc(
          call_.CreateAnd(call_.CreateLShr(bits, as_wide(call_.size() > 1 ? call_[1] : me)), 1),
          call_.type());
    llvm::Value* end = rest_ == "ballot_exclusive_scan"   ? me
                       : rest_ == "ballot_inclusive_scan" ? call_.CreateAdd(me, call_.getInt64(1))
                                                          : sub_group_width(call_);
    llvm::Value* one = as_wide(call_.getInt64(1));
    bits = call_.CreateAnd(bits, call_.CreateSub(call_.CreateShl(one, as_wide(end)), one));
    namespace id = llvm::Intrinsic;
    if (rest_ == "ballot_find_lsb")
      bits = call_.CreateBinaryIntrinsic(id::cttz, bits, call_.getFalse());
    else if (rest_ == "ballot_find_msb")
      bits = call_.CreateXor(call_.CreateBinaryIntrinsic(id::ctlz, bits, call_.getFalse()), 127);
    else
      bits = call_.CreateUnaryIntrinsic(id::ctpop, bits);
    return call_.CreateTrunc(bits, call_.type());
  }

  Call& call_;
  // What is left of the name.
  llvm::StringRef rest_;
  Site site_;
  bool is_intels_ = false;
  bool is_group_function_ = false;
};

}  // namespace

llvm::Value* lower_group_function(Call& call) { return GroupCall(call).lower(); }

}  // namespace clshadow::engine
