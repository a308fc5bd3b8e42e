#include <array>
#include <bit>
#include <cstring>

#include "layer/intercept/hooks.h"
#include "layer/objects/kernel_state.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

std::shared_ptr<ProgramState> hold(cl_program program) {
  const auto state = programs().find(program);
  if (!state) return nullptr;
  programs().retain(program);
  return {state.get(), [state, program](ProgramState* /*held*/) { programs().release(program); }};
}

void kernel_created(cl_kernel kernel, cl_program program, const char* /*name*/,
                    cl_int* /*status*/) {
  if (!kernel) return;
  quietly([&] {
    auto state = std::make_shared<KernelState>();
    state->name = query_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    state->program = hold(program);
    state->arguments.resize(query<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
    const auto built = state->program ? state->program->built_for(nullptr) : nullptr;
    state->history = history_of(built ? built->digest : "", state->name);
    state->selected = matches_pattern(layer_settings().settings.kernels, state->name);
    kernels().add(kernel, std::move(state));
  });
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* created,
                                      cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int status =
      driver.clCreateKernelsInProgram(program, capacity, created, count_out ? count_out : &count);
  if (count_out && status == CL_SUCCESS) count = *count_out;
  for (cl_uint i = 0; status == CL_SUCCESS && created && i < std::min(count, capacity); ++i)
    kernel_created(created[i], program, nullptr, nullptr);
  return status;
}

void kernel_cloned(cl_kernel clone, cl_kernel original, cl_int* /*status*/) {
  if (const auto state = kernels().find(original); state && clone)
    quietly([&] { kernels().add(clone, std::make_shared<KernelState>(*state)); });
}

[[gnu::noinline]] cl_int set_other_argument(cl_kernel kernel, cl_uint index, size_t size,
                                            const void* value) {
  using Kind = SetArgument::Kind;
  const cl_int status = driver.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS)
    note_argument(kernel, index, value ? Kind::bytes : Kind::null_pointer, value, size);
  return status;
}

// A loop of quick launches calls this a million times a second, so only two values outlast the call
// to the driver.
[[gnu::flatten]] cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                                 const void* value) {
  uint64_t* word = value ? word_to_overwrite(kernel, index, size) : nullptr;
  if (!word) [[unlikely]]
    return set_other_argument(kernel, index, size, value);
  // Two halves that may be the same need no branch.
  std::array<uint32_t, 2> halves{};
  std::memcpy(halves.data(), value, 4);
  std::memcpy(&halves[1], static_cast<const char*>(value) + size - 4, 4);
  const auto bytes = std::bit_cast<uint64_t>(halves);
  const cl_int status = driver.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS) [[likely]]
    *word = bytes;
  return status;
}

}  // namespace

void hook_kernels(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateKernel, kernel_created>(table);
  observe<&Table::clCloneKernel, kernel_cloned>(table);
  table.clSetKernelArg = set_argument;
  count_references<&Table::clRetainKernel, &Table::clReleaseKernel, kernels>(table);
  table.clCreateKernelsInProgram = create_all_kernels;
}

}  // namespace clshadow
