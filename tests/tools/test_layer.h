#pragma once

#include <CL/cl_icd.h>

// What the tests' own loader layers share. Each defines `install_hooks`.
void install_hooks(cl_icd_dispatch& table);

inline const cl_icd_dispatch*& next_layer() {
  static const cl_icd_dispatch* next = nullptr;
  return next;
}
