#include "shadow/engine/instrument/access_plan.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>

#include <bit>

#include "shadow/engine/instrument/markers.h"

namespace clshadow::engine {
namespace {

using Action = Step::Action;
using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock*, 32>;

bool is_only_compared(const llvm::Value& value) {
  return llvm::all_of(value.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::CmpInst>(user) ||
           (llvm::isa<llvm::CastInst>(user) && is_only_compared(*user));
  });
}

bool is_test(const Access& access) {
  return llvm::isa<llvm::LoadInst>(access.instruction) && is_only_compared(*access.instruction);
}

class Planner {
 public:
  Planner(Build& build, const std::vector<Access>& accesses)
      : kernel_(build.kernel), accesses_(accesses), entry_(&build.step->getEntryBlock()) {
    for (llvm::Instruction* instruction : instructions_of(*build.step)) {
      const std::optional<uint32_t> site = meeting_at(*instruction);
      if (site && !kernel_.sites[*site].in_sub_group &&
          (kernel_.sites[*site].fences.value_or(0) & kLocalFence) != 0)
        after_barriers_.insert(instruction->getParent()->splitBasicBlock(instruction));
    }
  }

  void plan() {
    for (const Access& access : accesses_) note_use(access);
    after_barriers_.insert(entry_);
    for (const llvm::BasicBlock* start : after_barriers_) stamp_local_reads(interval_from(start));
    for (const Access& access : accesses_) {
      const Site& site = kernel_.sites[access.site];
      const bool can_race = llvm::any_of(access.targets->objects, [&](uint32_t object) {
        return is_shared(object) && storage_of(object).is_written &&
               (site.action != Action::read || site.is_asynchronous || !is_local(object));
      });
      if (can_race) stamp(access);
      if (site.stamp != 0 && site.action == Action::read) classify_read(access);
    }
    include_other_tests_of_flags();
    mark_reads_that_feed_local_memory();
  }

 private:
  Object& storage_of(uint32_t object) { return kernel_.objects[kernel_.objects[object].storage]; }
  [[nodiscard]] bool is_local(uint32_t object) const {
    return kernel_.objects[object].variable.space == Space::local;
  }
  [[nodiscard]] bool is_shared(uint32_t object) const {
    const Variable& variable = kernel_.objects[object].variable;
    return is_local(object) || variable.argument || variable.allocation;
  }

  void note_use(const Access& access) {
    const Site& site = kernel_.sites[access.site];
    for (const uint32_t object : access.targets->objects) {
      if (site.action == Action::read || kernel_.objects[object].variable.space == Space::constant)
        continue;
      storage_of(object).is_written = true;
      if (site.action == Action::atomic) storage_of(object).has_atomics = true;
      if (site.is_asynchronous) copied_into_.insert(object);
    }
  }

  void stamp(const Access& access) {
    Site& site = kernel_.sites[access.site];
    if (site.stamp != 0) return;
    if (kernel_.stamped_sites.size() > UINT16_MAX)
      throw NotCovered("the kernel has too many accesses to shared memory");
    site.stamp = static_cast<uint32_t>(kernel_.stamped_sites.size());
    kernel_.stamped_sites.push_back(access.site);
    for (const uint32_t object : access.targets->objects) {
      Object& storage = storage_of(object);
      if (site.action == Action::read) storage.has_checked_reads = true;
      storage.granule = 1U << std::countr_zero(storage.granule | site.bytes | site.alignment);
    }
  }

  // The blocks that a work-item may run before its next barrier.
  [[nodiscard]] BlockSet interval_from(const llvm::BasicBlock* start) const {
    BlockSet seen{start};
    for (std::vector<const llvm::BasicBlock*> pending{start}; !pending.empty();) {
      const llvm::BasicBlock* block = pending.back();
      pending.pop_back();
      for (const llvm::BasicBlock* next : llvm::successors(block))
        if (!after_barriers_.contains(next) && seen.insert(next).second) pending.push_back(next);
    }
    return seen;
  }

  void stamp_local_reads(const BlockSet& interval) {
    std::set<uint32_t> written = copied_into_;
    std::vector<const Access*> reads;
    for (const Access& access : accesses_) {
      if (!interval.contains(access.instruction->getParent())) continue;
      if (kernel_.sites[access.site].action == Action::read)
        reads.push_back(&access);
      else
        written.insert(access.targets->objects.begin(), access.targets->objects.end());
    }
    for (const Access* read : reads)
      if (llvm::any_of(read->targets->objects, [&](uint32_t object) {
            return is_local(object) && written.contains(object);
          }))
        stamp(*read);
  }

  // Some reads race on purpose, ahead of the write that makes their answer safe.
  void classify_read(const Access& read) {
    const bool may_test = is_test(read);
    if (!may_test && llvm::none_of(read.targets->objects,
                                   [&](uint32_t object) { return storage_of(object).has_atomics; }))
      return;
    BlockSet later;
    for (const llvm::BasicBlock* next : llvm::successors(read.instruction->getParent()))
      if (!after_barriers_.contains(next)) llvm::set_union(later, interval_from(next));
    Site& site = kernel_.sites[read.site];
    for (const Access& write : accesses_) {
      const llvm::BasicBlock* block = write.instruction->getParent();
      if (!later.contains(block) && !(block == read.instruction->getParent() &&
                                      read.instruction->comesBefore(write.instruction)))
        continue;
      const Site& writing = kernel_.sites[write.site];
      if (writing.action == Action::atomic && share_storage(read, write))
        site.guesses_for_atomic = true;
      if (may_test && writing.stores_constant && is_same_address(read.pointer, write.pointer))
        site.only_tests = true;
    }
  }

  // A flood fill looks at its flags in more places than the one where it tests and sets them.
  void include_other_tests_of_flags() {
    std::vector<const Access*> tests_before_setting;
    for (const Access& access : accesses_)
      if (kernel_.sites[access.site].only_tests) tests_before_setting.push_back(&access);
    for (const Access& read : accesses_)
      if (is_test(read) && llvm::any_of(tests_before_setting, [&](const Access* test) {
            return share_storage(read, *test);
          }))
        kernel_.sites[read.site].only_tests = true;
  }

  void mark_reads_that_feed_local_memory() {
    llvm::SetVector<const llvm::Instruction*> feeding;
    std::multimap<const llvm::Instruction*, const Access*> reads;
    std::map<uint32_t, std::vector<const llvm::Instruction*>> private_writes;
    for (const Access& access : accesses_) {
      if (kernel_.sites[access.site].action == Action::read) {
        reads.emplace(access.instruction, &access);
        continue;
      }
      for (const uint32_t object : access.targets->objects)
        if (is_local(object))
          feeding.insert(access.instruction);
        else if (!is_shared(object))
          private_writes[object].push_back(access.instruction);
    }
    for (size_t i = 0; i < feeding.size(); ++i) {
      for (const llvm::Value* operand : feeding[i]->operands())
        if (const auto* source = llvm::dyn_cast<llvm::Instruction>(operand)) feeding.insert(source);
      for (const auto& [instruction, read] : llvm::make_range(reads.equal_range(feeding[i]))) {
        Site& site = kernel_.sites[read->site];
        site.feeds_local_memory = !site.is_asynchronous;
        for (const uint32_t object : read->targets->objects)
          for (const llvm::Instruction* write : std::exchange(private_writes[object], {}))
            feeding.insert(write);
      }
    }
  }

  bool share_storage(const Access& a, const Access& b) {
    for (const uint32_t first : a.targets->objects)
      for (const uint32_t second : b.targets->objects)
        if (&storage_of(first) == &storage_of(second)) return true;
    return false;
  }

  Kernel& kernel_;
  const std::vector<Access>& accesses_;
  const llvm::BasicBlock* entry_;
  llvm::SetVector<const llvm::BasicBlock*> after_barriers_;
  // A copy may still be under way after a barrier.
  std::set<uint32_t> copied_into_;
};

}  // namespace

bool is_same_address(const llvm::Value* a, const llvm::Value* b) {
  if (a->getType()->isPointerTy() && b->getType()->isPointerTy()) {
    a = a->stripPointerCasts();
    b = b->stripPointerCasts();
  }
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  return first && second &&
         llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator, llvm::LoadInst>(
             first) &&
         first->isSameOperationAs(second) &&
         std::equal(first->op_begin(), first->op_end(), second->op_begin(), is_same_address);
}

void plan_race_checks(Build& build, const std::vector<Access>& accesses) {
  Planner(build, accesses).plan();
}

}  // namespace clshadow::engine
