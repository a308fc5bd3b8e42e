#include "layer/record/call_stacks.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <span>

#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {
namespace {

constexpr size_t kMostFrames = 24;
constexpr size_t kMostKnownStacks = 8192;

// Calls `visit` for each frame from the inside out, until it returns false.
template <class Visit>
void walk_stack(Visit visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* raw) {
        return (*static_cast<Visit*>(raw))(context) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &visit);
}

Call described(const char* function, int32_t status, std::span<const uintptr_t> addresses) {
  const auto own = place_in_module(reinterpret_cast<uintptr_t>(&place_in_module));
  Call call{function, status};
  for (const uintptr_t address : addresses) {
    const Frame frame = place_in_module(address).value_or(Frame{.offset = address});
    const std::string name = file_name(frame.module);
    const bool is_plumbing = frame.module == own->module || name.starts_with("libOpenCL") ||
                             name.starts_with("libclshadow");
    if (!is_plumbing || !call.stack.empty()) call.stack.push_back(frame);
  }
  return call;
}

}  // namespace

SharedCall CallStacks::here(const char* function, int32_t status) {
  std::vector<uintptr_t> key;
  key.reserve(kMostFrames + 2);
  walk_stack([&](_Unwind_Context* context) {
    // A return address can belong to the next line.
    if (const uintptr_t address = _Unwind_GetIP(context)) key.push_back(address - 1);
    return key.size() < kMostFrames;
  });
  const size_t frames = key.size();
  key.insert(key.end(), {reinterpret_cast<uintptr_t>(function), static_cast<uintptr_t>(status)});
  std::unique_lock lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  lock.unlock();
  auto call = std::make_shared<const Call>(described(function, status, {key.data(), frames}));
  lock.lock();
  if (known_.size() >= kMostKnownStacks) known_.clear();
  return known_.try_emplace(std::move(key), std::move(call)).first->second;
}

// dladdr would wait for any library's constructors, which may be waiting for this thread.
std::optional<Frame> place_in_module(uintptr_t address) {
  struct Search {
    uintptr_t address;
    const char* name = nullptr;
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* raw) {
        auto& [wanted, name] = *static_cast<Search*>(raw);
        const uintptr_t offset = wanted - module->dlpi_addr;
        if (std::ranges::none_of(
                std::span(module->dlpi_phdr, module->dlpi_phnum), [&](const auto& part) {
                  return part.p_type == PT_LOAD && offset - part.p_vaddr < part.p_memsz;
                }))
          return 0;
        wanted = offset;
        name = module->dlpi_name;
        return 1;
      },
      &search);
  if (!search.name) return std::nullopt;
  std::error_code ignored;
  return Frame{*search.name == '\0' ? fs::read_symlink("/proc/self/exe", ignored)
                                    : fs::absolute(search.name, ignored),
               search.address};
}

std::optional<uintptr_t> end_of_stack_frame(uintptr_t address) {
  constexpr uintptr_t kLargestStack = uintptr_t{1} << 30;
  constexpr int kMostSteps = 64;
  if (address - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > kLargestStack)
    return std::nullopt;
  uintptr_t end = 0;
  int steps = 0;
  walk_stack([&](_Unwind_Context* context) {
    end = _Unwind_GetCFA(context);
    return end <= address && ++steps < kMostSteps;
  });
  return end > address ? std::optional(end) : std::nullopt;
}

}  // namespace clshadow
