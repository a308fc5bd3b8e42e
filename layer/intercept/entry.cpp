// What a loader calls. Initialisation runs inside the loader's once-guard, and in tools that only
// list layers, so it calls no OpenCL and starts nothing.

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "layer/host/hooks/hooks.h"
#include "layer/intercept/hooks.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "shadow/model/blob.h"
#include "shadow/system/environment.h"

namespace clshadow {
namespace {

// From cl_layer.h, whose older versions lack half of this interface.
constexpr cl_uint kLayerApiVersionQuery = 0x4240;
constexpr cl_uint kLayerNameQuery = 0x4241;
constexpr cl_uint kLayerApiVersion = 100;

constexpr cl_uint kTableEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

// A loader fills the empty entries with those of the next table.
cl_icd_dispatch hooks() {
  cl_icd_dispatch table{};
  for (const auto hook : {hook_contexts, hook_programs, hook_kernels, hook_memory, hook_samplers,
                          hook_writes, hook_reads, hook_events, hook_launches, hook_extensions})
    hook(table);
  return table;
}

// Field mode's calls never pass through the host checks, so those cost it nothing.
cl_icd_dispatch with_host_checks(cl_icd_dispatch table) {
  bool is_wanted = false;
  quietly([&] { is_wanted = load_settings().settings.checks_host(); });
  if (!is_wanted) return table;
  using Entries = std::array<void*, kTableEntries>;
  auto filled = std::bit_cast<Entries>(table);
  const auto next = std::bit_cast<Entries>(driver);
  for (size_t i = 0; i < kTableEntries; ++i)
    if (!filled[i]) filled[i] = next[i];
  host::recorded = std::bit_cast<cl_icd_dispatch>(filled);
  for (const auto hook :
       {host::hook_commands, host::hook_creations, host::hook_references, host::hook_waits})
    hook(table);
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

// `caller` is an address in the loader. The table need have none: a layer beneath may fill it.
cl_int initialise(const void* caller, cl_uint entries, const cl_icd_dispatch* target,
                  cl_uint* entries_out, const cl_icd_dispatch** table_out) {
  if (!target || !entries_out || !table_out) return CL_INVALID_VALUE;
  if (has_raised_privileges()) return CL_INVALID_OPERATION;
  keep_library_loaded(caller);
  keep_library_loaded(reinterpret_cast<const void*>(target->clGetPlatformIDs));
  bool is_first = false;
  static const cl_uint first_entries = [&] {
    const cl_uint known = std::min(entries, kTableEntries);
    std::memcpy(&driver, target, known * sizeof(void*));
    quietly([] { begin_lifecycle(host::report_at_exit); });
    is_first = true;
    return known;
  }();
  static const cl_icd_dispatch for_first = with_host_checks(hooks());
  static const cl_icd_dispatch for_later = for_later_loaders(for_first);
  *table_out = is_first ? &for_first : &for_later;
  *entries_out = std::min(entries, first_entries);
  return CL_SUCCESS;
}

}  // namespace
}  // namespace clshadow

// NOLINTBEGIN(readability-identifier-naming): the loader fixes these names
#pragma GCC visibility push(default)
extern "C" {

cl_int CL_API_CALL clGetLayerInfo(cl_uint name, size_t capacity, void* value, size_t* size_out) {
  using namespace clshadow;
  constexpr std::string_view kName("clshadow " CLSHADOW_VERSION,
                                   sizeof("clshadow " CLSHADOW_VERSION));
  if (name != kLayerApiVersionQuery && name != kLayerNameQuery) return CL_INVALID_VALUE;
  const std::string_view answer = name == kLayerNameQuery ? kName : bytes_of(kLayerApiVersion);
  if (value && capacity < answer.size()) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, answer.data(), answer.size());
  if (size_out) *size_out = answer.size();
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                               const cl_icd_dispatch** table_out) {
  return clshadow::initialise(__builtin_return_address(0), entries, target, entries_out, table_out);
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target,
                                             cl_uint* entries_out,
                                             const cl_icd_dispatch** table_out,
                                             const cl_ulong* /*properties*/) {
  return clshadow::initialise(__builtin_return_address(0), entries, target, entries_out, table_out);
}

cl_int CL_API_CALL clDeinitLayer() {
  clshadow::quietly(clshadow::end_lifecycle);
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
