#pragma once

#include <string_view>

#include "config/settings.h"
#include "shadow/opencl/api.h"

// Each of these puts one kind of object's entry points into the layer's table. Entry points
// forward to `driver`, and return what it returns.
namespace clshadow {

void hook_contexts(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_memory(cl_icd_dispatch& table);
void hook_samplers(cl_icd_dispatch& table);
void hook_writes(cl_icd_dispatch& table);
void hook_reads(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);
void hook_pointers(cl_icd_dispatch& table);
void hook_extensions(cl_icd_dispatch& table);
void hook_versions(cl_icd_dispatch& table, const Settings& settings);

void* hook_spirv_extension(void* function);
// These wrap an extension's function if it is of their kind, and otherwise give it back.
void* hook_pointer_extension(std::string_view name, void* function);
void* hook_command_buffer_extension(std::string_view name, void* function);

// An entry point that forwards its arguments, then shows the result to `Observe`.
template <auto Entry, auto Observe, class... Arguments>
auto CL_API_CALL observed(Arguments... arguments) {
  auto result = (driver.*Entry)(arguments...);
  Observe(result, arguments...);
  return result;
}

template <auto Entry, auto Observe, class Result, class... Arguments>
void observe_in(Result(CL_API_CALL*& slot)(Arguments...)) {
  slot = observed<Entry, Observe, Arguments...>;
}

template <auto Entry, auto Observe>
void observe(cl_icd_dispatch& table) {
  observe_in<Entry, Observe>(table.*Entry);
}

// Keeps a registry's count in step with the application's.
template <auto Retain, auto Release, auto Objects>
void count_references(cl_icd_dispatch& table) {
  table.*Retain = [](auto object) {
    const cl_int status = (driver.*Retain)(object);
    if (status == CL_SUCCESS) Objects().retain(object);
    return status;
  };
  table.*Release = [](auto object) {
    Objects().release(object);
    return (driver.*Release)(object);
  };
}

}  // namespace clshadow
