#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "shadow/opencl/api.h"

// The entry points of the host checks. They stand in front of those that record launches, so they
// see the application's calls and none of the layer's own.
namespace clshadow::host {

// What they forward to. Set once, before any call.
inline cl_icd_dispatch recorded{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void hook_commands(cl_icd_dispatch& table);
void hook_creations(cl_icd_dispatch& table);
void hook_references(cl_icd_dispatch& table);
void hook_waits(cl_icd_dispatch& table);
void hook_allocations(cl_icd_dispatch& table);
void hook_fetches(cl_icd_dispatch& table);
// Null unless it is a function of unified shared memory that the checks follow.
void* hook_allocation_extension(std::string_view name, void* function);
// The same for those that are older names of functions that make objects.
void* hook_creation_extension(std::string_view name, void* function);
// The same for command buffers. `platform` may be null.
void* hook_command_buffer_call(cl_platform_id platform, std::string_view name, void* function);

// Reports downloads that were never waited for and, on request, objects that were never released.
void report_at_exit();

// A function's name as a template argument.
template <size_t Size>
struct Name {
  // NOLINTNEXTLINE(*-avoid-c-arrays): it is made from a literal
  constexpr Name(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  std::array<char, Size> text{};
};

// The two template arguments that stand for an entry point.
#define CL_ENTRY(name) &cl_icd_dispatch::name, #name

}  // namespace clshadow::host
