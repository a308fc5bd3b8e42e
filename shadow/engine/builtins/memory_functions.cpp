// Asynchronous copies, fences, address spaces and printf.

#include "shadow/engine/builtins/call.h"
#include "shadow/engine/instrument/markers.h"
#include "shadow/engine/run/hooks.h"
#include "shadow/model/text.h"

namespace clshadow::engine {
namespace {

void put_word(Call& call, llvm::Value* room, size_t offset, llvm::Value* value) {
  llvm::Type* word = call.getInt64Ty();
  if (value->getType()->isFloatingPointTy()) value = call.CreateFPExt(value, call.getDoubleTy());
  value = value->getType()->isIntegerTy() ? call.CreateZExt(value, word)
                                          : call.CreateBitOrPointerCast(value, word);
  unchecked(call.CreateStore(value, byte_offset(call, room, call.getInt64(offset))));
}

llvm::Value* room_of(Call& call, size_t bytes) {
  return Build::scratch(call, llvm::ArrayType::get(call.getInt64Ty(), bytes / sizeof(uint64_t)));
}

// The size of what a pointer such as "unsigned short vector[3] AS3*" points to.
uint32_t element_bytes(const std::string& pointer) {
  uint32_t bytes = 4;
  if (mentions(pointer, "char")) bytes = 1;
  if (mentions(pointer, "short") || mentions(pointer, "half")) bytes = 2;
  if (mentions(pointer, "long") || mentions(pointer, "double")) bytes = 8;
  uint32_t lanes = 1;
  llvm::StringRef(pointer).split('[').second.split(']').first.getAsInteger(10, lanes);
  return bytes * std::bit_ceil(lanes);
}

llvm::Value* start_copy(Call& call) {
  using hook::CopyArguments;
  llvm::Value* stride = call.size() == 5 ? call[3] : call.getInt64(1);
  const bool gathers = call[0]->getType()->getPointerAddressSpace() == 3;
  llvm::Value* room = room_of(call, sizeof(CopyArguments));
  put_word(call, room, offsetof(CopyArguments, to), call[0]);
  put_word(call, room, offsetof(CopyArguments, from), call[1]);
  put_word(call, room, offsetof(CopyArguments, count), call[2]);
  put_word(call, room, offsetof(CopyArguments, to_stride), gathers ? call.getInt64(1) : stride);
  put_word(call, room, offsetof(CopyArguments, from_stride), gathers ? stride : call.getInt64(1));
  put_word(call, room, offsetof(CopyArguments, event), call[call.size() - 1]);
  const uint32_t bytes = element_bytes(call.parameter_type(0));
  Site site{.bytes = bytes,
            .alignment = bytes,
            .action = Step::Action::read,
            .is_asynchronous = true,
            .function = call.name.str()};
  const uint32_t read = call.build.add_site(call.instruction, site);
  site.action = Step::Action::write;
  const uint32_t write = call.build.add_site(call.instruction, site);
  llvm::CallInst* event = call.build.call_hook(call, hook::start_copy, {call.getInt64(read), room});
  call.build.hooked.push_back({event, call[1], read});
  call.build.hooked.push_back({event, call[0], write});
  return call.CreateIntToPtr(event, call.type());
}

llvm::Value* wait_for_copies(Call& call) {
  const uint32_t read = call.build.add_site(
      call.instruction,
      {.bytes = 8, .alignment = 8, .action = Step::Action::read, .function = call.name.str()});
  call.build.hooked.push_back(
      {call.build.call_hook(call, hook::await_events, {call.getInt64(read), call[0], call[1]}),
       call[1], read});
  // Drivers make the wait a barrier, and kernels have come to rely on it.
  return meet(call, call.build.add_site(call.instruction, {.action = Step::Action::group_function,
                                                           .meeting = Meeting::wait_for_copies,
                                                           .fences = kLocalFence,
                                                           .function = call.name.str()}));
}

llvm::Value* print(Call& call) {
  using hook::PrintedValue;
  const unsigned count = call.size() - 1;
  llvm::Value* room = room_of(call, count * sizeof(PrintedValue));
  for (unsigned i = 0; i < count; ++i) {
    llvm::Value* value = call[i + 1];
    const size_t start = i * sizeof(PrintedValue);
    put_word(call, room, start + offsetof(PrintedValue, lanes),
             call.getInt64(lanes_of(value->getType())));
    put_word(call, room, start + offsetof(PrintedValue, bits),
             call.getInt64(value->getType()->getScalarSizeInBits()));
    for (unsigned k = 0; k < lanes_of(value->getType()); ++k)
      put_word(call, room, start + offsetof(PrintedValue, values) + k * sizeof(uint64_t),
               call.lane(value, k));
  }
  call.build.call_hook(call, hook::print, {call[0], room, call.getInt64(count)});
  return call.getInt32(0);
}

llvm::Value* is_in(Call& call, Space space) {
  return call.CreateICmpEQ(call.build.call_hook(call, hook::space_of, {call[0]}),
                           call.getInt64(static_cast<uint64_t>(space)));
}

llvm::Value* pointer_if_in(Call& call, Space space) {
  return call.CreateSelect(is_in(call, space), call.CreateAddrSpaceCast(call[0], call.type()),
                           llvm::Constant::getNullValue(call.type()));
}

}  // namespace

llvm::Value* lower_memory_function(Call& call) {
  const llvm::StringRef name = call.name;
  if (name == "async_work_group_copy" || name == "async_work_group_strided_copy")
    return start_copy(call);
  if (name == "wait_group_events") return wait_for_copies(call);
  if (name == "printf") return print(call);
  if (name == "prefetch" || name.endswith("mem_fence") || name == "atomic_work_item_fence")
    return call.done();
  if (name == "__to_global") return pointer_if_in(call, Space::global);
  if (name == "__to_local") return pointer_if_in(call, Space::local);
  if (name == "__to_private") return pointer_if_in(call, Space::private_memory);
  if (name != "get_fence") return nullptr;
  return call.CreateSelect(is_in(call, Space::local), call.getInt32(kLocalFence),
                           call.getInt32(kGlobalFence));
}

}  // namespace clshadow::engine
