#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"

namespace clshadow::engine {
namespace {

struct Member {
  bool of_item = false;
  size_t offset = 0;
  // For a dimension that the launch cannot have.
  uint64_t beyond = 0;
};

constexpr Member kGlobalId{true, offsetof(ItemState, global_id)};
constexpr Member kLocalId{true, offsetof(ItemState, local_id)};
constexpr Member kGlobalSize{false, offsetof(GroupState, global_size), 1};
constexpr Member kGlobalOffset{false, offsetof(GroupState, global_offset)};
constexpr Member kLocalSize{false, offsetof(GroupState, local_size), 1};
constexpr Member kEnqueuedSize{false, offsetof(GroupState, enqueued_local_size), 1};

llvm::Value* member_value(Call& call, const Member& member, uint64_t dimension = 0) {
  return load_member(call, call.getInt64Ty(),
                     member.of_item ? call.build.item() : call.build.group(),
                     member.offset + dimension * sizeof(uint64_t));
}

llvm::Value* by_dimension(Call& call, const Member& member) {
  llvm::Value* value = call.getInt64(member.beyond);
  for (uint32_t d = 0; d < 3; ++d) {
    llvm::Value* is_asked = call.CreateICmpEQ(call[0], call.getInt32(d));
    if (is_asked == call.getTrue()) return member_value(call, member, d);
    if (is_asked != call.getFalse())
      value = call.CreateSelect(is_asked, member_value(call, member, d), value);
  }
  return value;
}

llvm::Value* volume_of(Call& call, const Member& sizes) {
  return call.CreateMul(call.CreateMul(member_value(call, sizes, 0), member_value(call, sizes, 1)),
                        member_value(call, sizes, 2));
}

llvm::Value* local_linear_id(Call& call) {
  return member_value(call, {true, offsetof(ItemState, local_linear_id)});
}

llvm::Value* global_linear_id(Call& call) {
  llvm::Value* id = call.getInt64(0);
  for (uint64_t d = 3; d-- > 0;)
    id = call.CreateAdd(
        call.CreateMul(id, member_value(call, kGlobalSize, d)),
        call.CreateSub(member_value(call, kGlobalId, d), member_value(call, kGlobalOffset, d)));
  return id;
}

llvm::Value* sub_group_fact(Call& call) {
  const llvm::StringRef name = call.name;
  if (!name.startswith("get_") || !name.contains("sub_group")) return nullptr;
  llvm::Value* width = sub_group_width(call);
  const auto count_in = [&](const Member& sizes) {
    return call.CreateUDiv(
        call.CreateAdd(volume_of(call, sizes), call.CreateSub(width, call.getInt64(1))), width);
  };
  if (name == "get_sub_group_local_id") return sub_group_lane(call);
  if (name == "get_sub_group_id") return call.CreateUDiv(local_linear_id(call), width);
  if (name == "get_num_sub_groups") return count_in(kLocalSize);
  if (name == "get_enqueued_num_sub_groups") return count_in(kEnqueuedSize);
  if (name == "get_max_sub_group_size") return width;
  if (name != "get_sub_group_size") return nullptr;
  llvm::Value* first = call.CreateSub(local_linear_id(call), sub_group_lane(call));
  return call.CreateBinaryIntrinsic(llvm::Intrinsic::umin, width,
                                    call.CreateSub(volume_of(call, kLocalSize), first));
}

}  // namespace

llvm::Value* sub_group_width(Call& call) {
  call.build.kernel.uses_sub_groups = true;
  return member_value(call, {false, offsetof(GroupState, sub_group_width)});
}

llvm::Value* sub_group_lane(Call& call) {
  return call.CreateURem(local_linear_id(call), sub_group_width(call));
}

llvm::Value* lower_work_item(Call& call) {
  const auto member = llvm::StringSwitch<std::optional<Member>>(call.name)
                          .Case("get_global_id", kGlobalId)
                          .Case("get_local_id", kLocalId)
                          .Case("get_group_id", Member{false, offsetof(GroupState, group_id)})
                          .Case("get_global_size", kGlobalSize)
                          .Case("get_global_offset", kGlobalOffset)
                          .Case("get_local_size", kLocalSize)
                          .Case("get_enqueued_local_size", kEnqueuedSize)
                          .Case("get_num_groups", Member{false, offsetof(GroupState, groups), 1})
                          .Default(std::nullopt);
  llvm::Value* value = member ? by_dimension(call, *member) : sub_group_fact(call);
  if (call.name == "get_work_dim")
    value = member_value(call, {false, offsetof(GroupState, dimensions)});
  if (call.name == "get_local_linear_id") value = local_linear_id(call);
  if (call.name == "get_global_linear_id") value = global_linear_id(call);
  return value ? call.CreateTrunc(value, call.type()) : nullptr;
}

}  // namespace clshadow::engine
