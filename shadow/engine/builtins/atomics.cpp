#include <llvm/ADT/StringSwitch.h>

#include "shadow/engine/builtins/call.h"

namespace clshadow::engine {
namespace {

std::optional<Operation> operation_named(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Operation>>(name)
      .Cases("add", "inc", Operation::add)
      .Cases("sub", "dec", Operation::subtract)
      .Case("min", Operation::minimum)
      .Case("max", Operation::maximum)
      .Case("and", Operation::bit_and)
      .Case("or", Operation::bit_or)
      .Case("xor", Operation::bit_xor)
      .Cases("xchg", "exchange", "store", "flag_test_and_set", "flag_clear", Operation::exchange)
      .Cases("cmpxchg", "compare_exchange_strong", "compare_exchange_weak",
             Operation::compare_exchange)
      .Case("load", Operation::load)
      .Default(std::nullopt);
}

// OpenCL 1 has only one kind of atomic, which locks are made of. Later code that asks for a relaxed
// one and has no fence means it.
bool orders_memory(Call& call) {
  for (unsigned i = 0; i < call.size(); ++i) {
    if (call.parameter_type(i).find("memory_order") == std::string::npos) continue;
    const auto* order = llvm::dyn_cast<llvm::ConstantInt>(call[i]);
    return !order || !order->isZero() ||
           llvm::any_of(call.build.module, [](const llvm::Function& function) {
             return function.getName().contains("_fence") || function.getName().contains("barrier");
           });
  }
  return true;
}

llvm::Value* operand_of(Call& call, llvm::StringRef name, Operation operation) {
  if (name == "inc" || name == "dec") return llvm::ConstantInt::get(call.type(), 1);
  if (name.startswith("flag_")) return call.getInt32(name == "flag_clear" ? 0 : 1);
  if (operation == Operation::load) return llvm::Constant::getNullValue(call.type());
  return call[operation == Operation::compare_exchange ? 2 : 1];
}

}  // namespace

llvm::Value* lower_atomic(Call& call) {
  llvm::StringRef name = call.name;
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
  name.consume_back("_explicit");
  name.consume_front("fetch_");
  if (name == "init") return call.CreateStore(call[1], call[0]);
  const std::optional<Operation> operation = operation_named(name);
  if (!operation) return nullptr;

  llvm::Value* operand = operand_of(call, name, *operation);
  llvm::Type* type = operand->getType();
  const bool expects_through_pointer = name.startswith("compare_exchange");
  llvm::Value* expected = *operation == Operation::compare_exchange ? call[1] : nullptr;
  if (expects_through_pointer) expected = call.CreateLoad(type, call[1]);
  const bool is_used = !call.instruction.use_empty() || expects_through_pointer;
  const bool orders = orders_memory(call);
  if (is_used || expected || *operation == Operation::exchange || type->isFloatingPointTy())
    call.build.kernel.order_matters = true;
  const uint32_t bytes = type->getScalarSizeInBits() / 8;
  const uint32_t site =
      call.build.add_site(call.instruction, {.bytes = bytes,
                                             .alignment = bytes,
                                             .action = Step::Action::atomic,
                                             .acquires = orders && is_used,
                                             .releases = orders && *operation != Operation::load,
                                             .operation = *operation,
                                             .scalar = scalar_of(type, call.is_unsigned()),
                                             .function = call.name.str()});
  llvm::Value* word = call.build.call_atomic(call, site, call[0], operand, expected);
  if (!is_used) return call.done();
  llvm::Value* old = from_word(call, word, type);
  if (name == "flag_test_and_set") return call.CreateIsNotNull(old);
  if (!expects_through_pointer) return old;
  call.CreateStore(old, call[1]);
  llvm::Type* bits = call.getIntNTy(8 * bytes);
  return call.CreateICmpEQ(call.CreateBitCast(old, bits), call.CreateBitCast(expected, bits));
}

}  // namespace clshadow::engine
