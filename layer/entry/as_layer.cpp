// What a loader calls. Initialisation runs inside the loader's once-guard, and in tools that only
// list layers, so it calls no OpenCL and starts nothing.

#include <cstring>
#include <string_view>

#include "layer/intercept/tables.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "shadow/model/blob.h"
#include "shadow/system/environment.h"
#include "shadow/system/library.h"

namespace clshadow {
namespace {

// From cl_layer.h, whose older versions lack half of this interface.
constexpr cl_uint kLayerApiVersionQuery = 0x4240;
constexpr cl_uint kLayerNameQuery = 0x4241;
constexpr cl_uint kLayerApiVersion = 100;

// Null unless our drop-in library is recording already.
const cl_icd_dispatch* table_of_drop_in(const cl_icd_dispatch* target, cl_uint entries) {
  decltype(&table_of_drop_in) join = nullptr;
  quietly([&] { Library::loaded(kDropInName).bind(kDropInSymbol, join); });
  return join ? join(target, entries) : nullptr;
}

// `caller` is an address in the loader. The table need have none: a layer beneath may fill it.
cl_int initialise(const void* caller, cl_uint entries, const cl_icd_dispatch* target,
                  cl_uint* entries_out, const cl_icd_dispatch** table_out) {
  if (!target || !entries_out || !table_out) return CL_INVALID_VALUE;
  if (has_raised_privileges()) return CL_INVALID_OPERATION;
  keep_library_loaded(caller);
  const cl_icd_dispatch* joined = table_of_drop_in(target, entries);
  const Interception ours =
      joined ? Interception{joined, std::min(entries, kTableEntries)} : intercept(*target, entries);
  *table_out = ours.table;
  *entries_out = ours.entries;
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
