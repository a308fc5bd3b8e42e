#include "tests/tools/test_layer.h"

#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the loader fixes these names
#pragma GCC visibility push(default)
extern "C" cl_int clGetLayerInfo(cl_uint /*name*/, size_t /*capacity*/, void* value,
                                 size_t* /*size*/) {
  const cl_uint version = 100;
  if (value) std::memcpy(value, &version, sizeof version);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* next,
                              cl_uint* entries_out, const cl_icd_dispatch** table_out) {
  static cl_icd_dispatch table{};
  next_layer() = next;
  install_hooks(table);
  *entries_out = sizeof(cl_icd_dispatch) / sizeof(void*);
  *table_out = &table;
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next,
                                            cl_uint* entries_out, const cl_icd_dispatch** table_out,
                                            const cl_ulong* /*properties*/) {
  return clInitLayer(entries, next, entries_out, table_out);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
