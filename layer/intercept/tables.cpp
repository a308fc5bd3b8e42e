#include "layer/intercept/tables.h"

#include <bit>
#include <cstring>

#include "layer/host/hooks/hooks.h"
#include "layer/intercept/hooks.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "shadow/system/library.h"

extern "C" {
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
[[gnu::visibility("default")]] std::atomic<bool> clshadow_is_first;
}

namespace clshadow {
namespace {

cl_icd_dispatch hooks() {
  cl_icd_dispatch table{};
  for (const auto hook :
       {hook_contexts, hook_programs, hook_kernels, hook_memory, hook_samplers, hook_pointers,
        hook_writes, hook_reads, hook_events, hook_launches, hook_extensions})
    hook(table);
  // The application may yet change its settings, so these are not the ones that it will run with.
  quietly([&] {
    const Settings settings = load_settings().settings;
    hook_versions(table, settings);
#ifndef CLSHADOW_RECORDS_ONLY
    // Field mode's calls never pass through the host checks, so those cost it nothing.
    if (!settings.checks_host()) return;
    host::recorded = filled_from(table, driver);
    for (const auto hook : {host::hook_commands, host::hook_creations, host::hook_references,
                            host::hook_waits, host::hook_allocations, host::hook_fetches})
      hook(table);
#endif
  });
  return table;
}

// A process can have several loaders: PyOpenCL's wheels bring their own. Our hooks call the first,
// which passes on any driver's objects but knows only its own list of platforms.
cl_icd_dispatch for_later_loaders(cl_icd_dispatch table) {
  table.clCreateContext = nullptr;
  table.clCreateContextFromType = nullptr;
  table.clGetExtensionFunctionAddress = nullptr;
  return table;
}

void begin() {
  keep_library_loaded(&driver);
#ifdef CLSHADOW_RECORDS_ONLY
  begin_lifecycle(nullptr);
#else
  begin_lifecycle(host::report_at_exit);
#endif
}

}  // namespace

cl_icd_dispatch filled_from(const cl_icd_dispatch& table, const cl_icd_dispatch& next) {
  using Entries = std::array<void*, kTableEntries>;
  auto filled = std::bit_cast<Entries>(table);
  const auto others = std::bit_cast<Entries>(next);
  for (size_t i = 0; i < kTableEntries; ++i)
    if (!filled[i]) filled[i] = others[i];
  return std::bit_cast<cl_icd_dispatch>(filled);
}

Interception intercept(const cl_icd_dispatch& next, cl_uint entries) {
  static constexpr cl_icd_dispatch kNoHooks{};
  if (bool is_ours = true;
      quietly([&] { is_ours = is_first_of_our_libraries(clshadow_is_first); }) && !is_ours)
    return {&kNoHooks, std::min(entries, kTableEntries)};
  // Our thread calls through the loader and holds its drivers' objects, so it must stay.
  keep_library_loaded(reinterpret_cast<const void*>(next.clGetPlatformIDs));
  bool is_first = false;
  static const cl_uint first_entries = [&] {
    const cl_uint known = std::min(entries, kTableEntries);
    std::memcpy(&driver, &next, known * sizeof(void*));
    quietly(begin);
    is_first = true;
    return known;
  }();
  static const cl_icd_dispatch for_first = hooks();
  static const cl_icd_dispatch for_later = for_later_loaders(for_first);
  return {is_first ? &for_first : &for_later, std::min(entries, first_entries)};
}

}  // namespace clshadow
