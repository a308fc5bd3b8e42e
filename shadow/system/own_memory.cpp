#include "shadow/system/own_memory.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>

#include "shadow/system/files.h"

namespace clshadow {

void walk_stack(const std::function<bool(uintptr_t address, uintptr_t end)>& visit) {
  const auto* wanted = &visit;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* raw) {
        return (**static_cast<decltype(wanted)*>(raw))(_Unwind_GetIP(context),
                                                       _Unwind_GetCFA(context))
                   ? _URC_NO_REASON
                   : _URC_END_OF_STACK;
      },
      &wanted);
}

ByteRange stack_of_this_thread() {
  thread_local const ByteRange stack = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return ByteRange();
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return ByteRange{reinterpret_cast<uintptr_t>(start), reinterpret_cast<uintptr_t>(start) + size};
  }();
  return stack;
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

void* global_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

bool read_own_memory(std::span<const ByteRange> ranges, std::span<char> into) {
  std::vector<iovec> parts;
  parts.reserve(ranges.size());
  for (const ByteRange& range : ranges)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
    parts.push_back({reinterpret_cast<void*>(range.start), range.size()});
  const iovec whole{into.data(), into.size()};
  return process_vm_readv(getpid(), &whole, 1, parts.data(), parts.size(), 0) == std::ssize(into);
}

}  // namespace clshadow
