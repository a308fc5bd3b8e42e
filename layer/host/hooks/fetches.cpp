// The calls that give out extensions' functions, which would go straight to the driver.

#include <utility>

#include "layer/host/hooks/hooks.h"
#include "layer/host/watch.h"

namespace clshadow::host {
namespace {

constexpr size_t kMostTripwires = 128;

std::array<std::atomic<void*>, kMostTripwires>& tripwire_targets() {
  static std::array<std::atomic<void*>, kMostTripwires> functions{};
  return functions;
}

// Stands in for a function whose signature is not known. OpenCL's take only integers and pointers,
// each of which has a word to itself, so passing on more words than the caller gave does no harm.
template <size_t Slot, class... Words>
void* CL_API_CALL tripwire(Words... words) {
  questions().extensions = true;
  return reinterpret_cast<void* (*)(Words...)>(tripwire_targets()[Slot].load())(words...);
}

template <size_t>
using Word = void*;

template <size_t... Slots, size_t... Words>
void* tripwire_in(size_t slot, std::index_sequence<Slots...> /*slots*/,
                  std::index_sequence<Words...> /*words*/) {
  using Function = void* (*)(Word<Words>...);
  constexpr std::array<Function, sizeof...(Slots)> kAll{tripwire<Slots>...};
  return reinterpret_cast<void*>(kAll.at(slot));
}

// Libraries fetch every function that they know of, and most are never called.
void* with_tripwire(void* function) {
  constexpr size_t kMostArguments = 20;
  for (size_t slot = 0; slot < kMostTripwires; ++slot)
    if (void* held = nullptr;
        tripwire_targets()[slot].compare_exchange_strong(held, function) || held == function)
      return tripwire_in(slot, std::make_index_sequence<kMostTripwires>(),
                         std::make_index_sequence<kMostArguments>());
  questions().extensions = true;
  return function;
}

void* fetched(cl_platform_id platform, const char* raw_name, void* function) {
  if (!function || !raw_name) return function;
  const std::string_view name = raw_name;
  if (void* followed = hook_allocation_extension(name, function)) return followed;
  if (void* followed = hook_command_buffer_call(platform, name, function)) return followed;
  if (void* followed = hook_creation_extension(name, function)) return followed;
  for (const char* start : {"clEnqueue", "clCreate", "clImport", "clCommand", "clUpdateMutable"})
    if (name.starts_with(start)) return with_tripwire(function);
  return function;
}

}  // namespace

void hook_fetches(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return fetched(nullptr, name, recorded.clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return fetched(platform, name,
                   recorded.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

}  // namespace clshadow::host
