// An access whose object is known is checked in line. Any other goes through a hook, which looks
// the object up from the pointer.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include "shadow/engine/instrument/access_plan.h"
#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/instrument/passes.h"
#include "shadow/engine/instrument/real_memory.h"
#include "shadow/engine/run/hooks.h"

namespace clshadow::engine {
namespace {

using Action = Step::Action;
constexpr llvm::Align kAnyAlignment;

constexpr const char* kMemberMark = "clshadow.member";

bool indexes_member_of_struct(const llvm::GEPOperator& subscript) {
  if (const auto* marked = llvm::dyn_cast<llvm::Instruction>(&subscript);
      marked && marked->getMetadata(kMemberMark))
    return true;
  const llvm::Value* pointer = subscript.getPointerOperand();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer))
    return global->getValueType()->isStructTy();
  const auto* field = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  return field && field->getNumIndices() == 2 && field->getSourceElementType()->isStructTy();
}

// How many elements a subscript may name. Nothing where only the whole object limits it: one
// element may stand for any number at the end of a struct, and an index may run on into the next
// row.
std::optional<uint64_t> limit_of(const llvm::GEPOperator& subscript) {
  const llvm::Type* type = subscript.getSourceElementType();
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return llvm::PowerOf2Ceil(vector->getNumElements());
  if (type->isArrayTy() && type->getArrayNumElements() > 1 && indexes_member_of_struct(subscript))
    return type->getArrayNumElements();
  return std::nullopt;
}

class AccessChecks {
 public:
  explicit AccessChecks(Build& build)
      : build_(build), layout_(build.module.getDataLayout()), memory_(build), provenance_(build) {}

  void insert() {
    for (llvm::Instruction* instruction : instructions_of(*build_.step))
      if (!is_unchecked(*instruction)) collect(*instruction);
    const size_t own = accesses_.size();
    for (const HookedAccess& hooked : build_.hooked)
      accesses_.push_back(
          {hooked.call, hooked.pointer, hooked.site, &provenance_.targets_of(hooked.pointer)});
    plan_race_checks(build_, accesses_);
    plan_alias_checks(build_, accesses_);
    for (size_t i = 0; i < accesses_.size(); ++i) {
      const Access& access = accesses_[i];
      if (access.targets->is_settled) site_of(access).object = access.targets->objects[0];
      if (i >= own || !is_in_line(i))
        for (const uint32_t object : access.targets->objects) memory_.share_with_hooks(object);
      check_subscripts(access);
    }
    for (size_t i = 0; i < own; ++i) {
      const bool is_copy = llvm::isa<llvm::MemTransferInst>(accesses_[i].instruction);
      rewrite(i);
      if (is_copy) ++i;
    }
    // Only now, since the analyses know instructions by their addresses.
    for (llvm::Instruction* instruction : replaced_) instruction->eraseFromParent();
    memory_.finish();
  }

 private:
  struct Located {
    llvm::Value* offset;
    llvm::Value* position;
    llvm::Value* data;
    llvm::Value* unset;
  };

  Site& site_of(const Access& access) { return build_.kernel.sites[access.site]; }

  void add(llvm::Instruction& at, llvm::Value* pointer, Action action, uint64_t bytes,
           llvm::MaybeAlign alignment) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&at);
    const uint32_t site = build_.add_site(
        at, {.bytes = static_cast<uint32_t>(bytes),
             .alignment =
                 static_cast<uint32_t>(std::min(alignment.valueOrOne().value(), kWidestAlignment)),
             .action = action,
             .stores_constant = store && llvm::isa<llvm::Constant>(store->getValueOperand())});
    accesses_.push_back({&at, pointer, site, &provenance_.targets_of(pointer)});
  }

  void collect(llvm::Instruction& at) {
    if (llvm::Value* pointer = llvm::getLoadStorePointerOperand(&at))
      return add(at, pointer, llvm::isa<llvm::LoadInst>(at) ? Action::read : Action::write,
                 layout_.getTypeStoreSize(llvm::getLoadStoreType(&at)),
                 llvm::getLoadStoreAlignment(&at));
    auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&at);
    if (!block) {
      if (at.isAtomic()) throw NotCovered("the kernel uses one of clang's own atomic functions");
      return;
    }
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    if (!length) throw NotCovered("the kernel copies a variable number of bytes with memcpy");
    if (length->isZero()) return replaced_.push_back(block);
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      add(at, copy->getRawSource(), Action::read, length->getZExtValue(), copy->getSourceAlign());
    add(at, block->getRawDest(), Action::write, length->getZExtValue(), block->getDestAlign());
  }

  bool is_in_line(size_t index) {
    llvm::Instruction* at = accesses_[index].instruction;
    const auto can_be = [&](size_t i) {
      if (i >= accesses_.size() || accesses_[i].instruction != at) return true;
      const Access& access = accesses_[i];
      const Site& site = site_of(access);
      if (!access.targets->is_settled || (llvm::isa<llvm::MemIntrinsic>(at) && site.stamp != 0))
        return false;
      const uint32_t object = access.targets->objects[0];
      if (build_.kernel.watches_aliases_of(object)) return false;
      const Variable& variable = build_.kernel.objects[object].variable;
      if (build_.kernel.is_traced && (variable.argument || variable.allocation) &&
          variable.space != Space::local && variable.space != Space::private_memory)
        return false;
      return site.action == Action::read || variable.space != Space::constant;
    };
    // The two halves of a copy go the same way.
    return can_be(index - 1) && can_be(index) && can_be(index + 1);
  }

  uint32_t site_like(const Access& access, Sighting::Kind kind) {
    Site site = site_of(access);
    site.kind = kind;
    return build_.add_site(*access.instruction, std::move(site));
  }

  void check_subscripts(const Access& access) {
    Builder builder(access.instruction);
    for (auto* subscript = llvm::dyn_cast<llvm::GEPOperator>(&*access.pointer);
         subscript && subscript->getNumIndices() == 2;
         subscript = llvm::dyn_cast<llvm::GEPOperator>(subscript->getPointerOperand())) {
      const std::optional<uint64_t> limit = limit_of(*subscript);
      if (!limit) continue;
      llvm::Value* index = builder.CreateSExt(subscript->getOperand(2), builder.getInt64Ty());
      llvm::Value* fits = builder.CreateICmpULT(index, builder.getInt64(*limit));
      if (fits == builder.getTrue()) continue;
      const uint64_t stride = layout_.getTypeAllocSize(subscript->getResultElementType());
      const uint32_t site = site_like(access, Sighting::Kind::outside_member);
      build_.kernel.sites[site].count = *limit * stride;
      require(builder, fits, site, builder.CreateMul(index, builder.getInt64(stride)));
    }
  }

  void check_alignment(Builder& builder, const Access& access, llvm::Value* offset) {
    const uint32_t mask = site_of(access).alignment - 1;
    const Variable& variable = build_.kernel.objects[site_of(access).object].variable;
    const uint64_t skew = variable.argument ? build_.misalignments[*variable.argument] : 0;
    if ((skew & mask) == 0 &&
        llvm::computeKnownBits(offset, layout_).countMinTrailingZeros() >= llvm::Log2_32(mask + 1))
      return;
    llvm::Value* excess =
        builder.CreateAnd(builder.CreateAdd(offset, builder.getInt64(skew)), mask);
    require(builder, builder.CreateIsNull(excess), access.site, offset);
  }

  Located locate(Builder& builder, const Access& access) {
    const uint32_t object = site_of(access).object;
    const uint64_t last = site_of(access).bytes - 1;
    const RealMemory::Extent& extent = memory_.extent_of(object);
    llvm::Value* offset = provenance_.offset_of(access.pointer, object, builder);
    llvm::Value* position = builder.CreateAdd(offset, extent.start);
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(extent.size);
    llvm::Value* end = size ? static_cast<llvm::Value*>(
                                  builder.getInt64(std::max(size->getZExtValue(), last) - last))
                            : builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, extent.size,
                                                            builder.getInt64(last));
    require(builder, builder.CreateICmpULT(position, end), access.site, offset);
    check_alignment(builder, access, offset);
    return {offset, position, byte_offset(builder, extent.data, position),
            extent.unset ? byte_offset(builder, extent.unset, position) : nullptr};
  }

  llvm::Value* room_for(Builder& builder, llvm::Type* type) {
    if (layout_.getTypeStoreSize(type) > kWidestAlignment) return Build::scratch(builder, type);
    return byte_offset(builder, build_.group(), builder.getInt64(offsetof(GroupState, passed)));
  }

  llvm::Value* read(Builder& builder, const Access& access, bool in_line) {
    llvm::Type* type = access.instruction->getType();
    llvm::Value* site = builder.getInt64(access.site);
    if (!in_line) {
      llvm::Value* room = room_for(builder, type);
      build_.call_hook(builder, hook::load, {site, access.pointer, room});
      return builder.CreateAlignedLoad(type, room, kAnyAlignment);
    }
    const Located at = locate(builder, access);
    if (site_of(access).stamp != 0) build_.call_hook(builder, hook::read, {site, at.position});
    llvm::Value* value = builder.CreateAlignedLoad(type, at.data, kAnyAlignment);
    const uint64_t bits = uint64_t{8} * site_of(access).bytes;
    if (!at.unset || type->isAggregateType() || layout_.getTypeSizeInBits(type) != bits)
      return value;
    return unless_unset(builder, value,
                        builder.CreateAlignedLoad(builder.getIntNTy(bits), at.unset, kAnyAlignment),
                        site_like(access, Sighting::Kind::unset), at.offset);
  }

  void write(Builder& builder, const Access& access, bool in_line) {
    llvm::Value* value = access.instruction->getOperand(0);
    llvm::Value* site = builder.getInt64(access.site);
    const std::optional<Located> at =
        in_line ? std::optional(locate(builder, access)) : std::nullopt;
    if (at && site_of(access).stamp == 0) {
      builder.CreateAlignedStore(value, at->data, kAnyAlignment);
      return mark_set(builder, *at, site_of(access).bytes);
    }
    llvm::Value* room = room_for(builder, value->getType());
    builder.CreateAlignedStore(value, room, kAnyAlignment);
    if (at)
      build_.call_hook(builder, hook::write, {site, at->position, room});
    else
      build_.call_hook(builder, hook::store, {site, access.pointer, room});
  }

  static void mark_set(Builder& builder, const Located& at, uint64_t bytes) {
    if (bytes <= kWidestAlignment)
      builder.CreateAlignedStore(builder.getIntN(8 * bytes, 0), at.unset, kAnyAlignment);
    else
      builder.CreateMemSet(at.unset, builder.getInt8(0), bytes, kAnyAlignment);
  }

  // Unset bytes stay unset in a copy, and count only where they are used.
  void copy(Builder& builder, const Access& source, const Access& target, bool in_line) {
    if (!in_line) {
      build_.call_hook(builder, hook::copy,
                       {builder.getInt64(source.site), target.pointer, source.pointer});
      return;
    }
    const uint64_t bytes = site_of(source).bytes;
    const Located from = locate(builder, source);
    const Located to = locate(builder, target);
    builder.CreateMemMove(to.data, kAnyAlignment, from.data, kAnyAlignment, bytes);
    if (from.unset)
      builder.CreateMemMove(to.unset, kAnyAlignment, from.unset, kAnyAlignment, bytes);
    else
      builder.CreateMemSet(to.unset, builder.getInt8(0), bytes, kAnyAlignment);
  }

  void fill(Builder& builder, const Access& access, bool in_line) {
    llvm::Value* byte = llvm::cast<llvm::MemSetInst>(access.instruction)->getValue();
    if (!in_line) {
      build_.call_hook(builder, hook::fill, {builder.getInt64(access.site), access.pointer, byte});
      return;
    }
    const Located at = locate(builder, access);
    builder.CreateMemSet(at.data, byte, site_of(access).bytes, kAnyAlignment);
    builder.CreateMemSet(at.unset, builder.getInt8(0), site_of(access).bytes, kAnyAlignment);
  }

  void rewrite(size_t index) {
    const Access& access = accesses_[index];
    llvm::Instruction& at = *access.instruction;
    Builder builder(&at);
    const bool in_line = is_in_line(index);
    if (llvm::isa<llvm::LoadInst>(at))
      at.replaceAllUsesWith(read(builder, access, in_line));
    else if (llvm::isa<llvm::StoreInst>(at))
      write(builder, access, in_line);
    else if (llvm::isa<llvm::MemSetInst>(at))
      fill(builder, access, in_line);
    else
      copy(builder, access, accesses_[index + 1], in_line);
    replaced_.push_back(&at);
  }

  Build& build_;
  const llvm::DataLayout& layout_;
  RealMemory memory_;
  Provenance provenance_;
  // The two halves of a copy are side by side, the read first.
  std::vector<Access> accesses_;
  std::vector<llvm::Instruction*> replaced_;
};

}  // namespace

void mark_member_arrays(llvm::Function& function) {
  for (llvm::GetElementPtrInst* subscript : instructions_of<llvm::GetElementPtrInst>(function))
    if (indexes_member_of_struct(*llvm::cast<llvm::GEPOperator>(subscript)))
      subscript->setMetadata(kMemberMark, llvm::MDNode::get(function.getContext(), {}));
}

void check_accesses(Build& build) {
  adopt_plain_synchronization(build);
  AccessChecks(build).insert();
}

}  // namespace clshadow::engine
