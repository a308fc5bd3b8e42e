// Finds the memory in which a kernel could break C's rules on aliasing.

#include "shadow/engine/instrument/access_plan.h"
#include "shadow/engine/instrument/passes.h"

namespace clshadow::engine {
namespace {

constexpr const char* kTypeMark = "clshadow.type";

// Compilers see through a cast of such a variable's address.
bool is_lone_value(const Variable& variable) {
  return variable.space == Space::private_memory && variable.strides.empty() && variable.size <= 16;
}

}  // namespace

// clang calls `char` whatever may alias anything, as vectors and the members of unions may.
void mark_types(llvm::Function& function) {
  for (llvm::Instruction* access : instructions_of(function))
    if (const llvm::MDNode* tag = access->getMetadata(llvm::LLVMContext::MD_tbaa))
      if (auto* type = llvm::dyn_cast<llvm::MDNode>(tag->getOperand(1)))
        if (auto* name = llvm::dyn_cast<llvm::MDString>(type->getOperand(0));
            name && name->getString() != "omnipotent char")
          access->setMetadata(kTypeMark, llvm::MDNode::get(function.getContext(), name));
}

void plan_alias_checks(Build& build, const std::vector<Access>& accesses) {
  Kernel& kernel = build.kernel;
  std::map<uint32_t, std::string> types;
  for (const Access& access : accesses) {
    Site& site = kernel.sites[access.site];
    if (const llvm::MDNode* mark = access.instruction->getMetadata(kTypeMark))
      site.type = llvm::cast<llvm::MDString>(mark->getOperand(0))->getString();
    for (const uint32_t number : access.targets->objects) {
      const Object& object = kernel.objects[number];
      Object& storage = kernel.objects[object.storage];
      const bool has_two_types =
          !site.type.empty() &&
          types.try_emplace(object.storage, site.type).first->second != site.type;
      const bool has_two_names =
          number != object.storage && (object.is_restrict || storage.is_restrict);
      if (storage.is_written && !is_lone_value(object.variable) && (has_two_types || has_two_names))
        storage.may_be_aliased = true;
    }
  }
}

}  // namespace clshadow::engine
