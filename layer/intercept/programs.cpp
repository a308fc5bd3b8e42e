#include <algorithm>
#include <cstring>
#include <span>

#include "layer/intercept/hooks.h"
#include "layer/intercept/wrapper.h"
#include "layer/quietly.h"
#include "layer/record/lifecycle.h"
#include "layer/sources/program_state.h"
#include "layer/sources/source_store.h"
#include "shadow/capture/digest.h"

namespace clshadow {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);
using Built = std::shared_ptr<const Program>;

void track(cl_program program, Program text) {
  programs().add(program, std::make_shared<ProgramState>(std::move(text)));
}

void source_given(cl_program program, cl_context /*context*/, cl_uint count, const char** strings,
                  const size_t* lengths, cl_int* /*status*/) {
  if (!program) return;
  quietly([&] {
    std::string source;
    // A length may take in the terminator, which would end the text for the shadow.
    for (cl_uint i = 0; i < count; ++i)
      source.append(strings[i],
                    strnlen(strings[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX));
    track(program, {.units = {{.source = std::move(source)}}});
  });
}

void spirv_given(cl_program program, cl_context /*context*/, const void* spirv, size_t size,
                 cl_int* /*status*/) {
  if (program)
    quietly([&] {
      track(program, {.units = {{}}, .spirv = {static_cast<const char*>(spirv), size}});
    });
}

constexpr auto kCreateFromSpirv = [](auto create, auto... arguments) {
  cl_program program = create(arguments...);
  spirv_given(program, arguments...);
  return program;
};

constexpr auto kBuiltInGiven = [](cl_program program, auto... /*arguments*/) {
  if (!program) return;
  quietly([&] {
    auto state = std::make_shared<ProgramState>();
    state->built_in = true;
    programs().add(program, std::move(state));
  });
};

void constant_given(cl_int status, cl_program program, cl_uint id, size_t size, const void* value) {
  if (const auto state = programs().find(program); state && status == CL_SUCCESS)
    quietly([&] { state->specialize({id, {static_cast<const char*>(value), size}}); });
}

cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                          const cl_device_id* devices, const size_t* lengths,
                                          const unsigned char** binaries, cl_int* binary_status,
                                          cl_int* status) {
  ProgramHandle program(driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                         binary_status, status));
  bool refuse = false;
  if (program)
    quietly([&] {
      const auto state = std::make_shared<ProgramState>();
      for (cl_uint i = 0; i < count; ++i) {
        Built source = recall_source({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
        if (!source && layer_settings().settings.unknown_binaries == UnknownBinaries::refuse) {
          refuse = true;
          if (binary_status) binary_status[i] = CL_INVALID_BINARY;
        }
        state->set_built(devices[i], std::move(source));
      }
      if (!refuse) programs().add(program.get(), state);
    });
  if (refuse && status) *status = CL_INVALID_BINARY;
  return refuse ? nullptr : program.release();
}

// The record comes first, because the driver's callback may already create and launch kernels.
template <class Build>
cl_int record_build(cl_program program, cl_uint count, const cl_device_id* devices,
                    const char* options, const EmbeddedHeaders& headers, Build build) {
  const auto state = programs().find(program);
  std::map<cl_device_id, Built> previous;
  quietly([&] {
    const Built built = state ? state->prepare(options, headers) : nullptr;
    if (!built) return;
    const auto targets =
        devices ? std::vector(devices, devices + count)
                : query_list<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    for (cl_device_id device : targets) {
      previous.emplace(device, state->built_for(device));
      state->set_built(device, built);
    }
  });
  // A program with live kernels cannot be rebuilt, and the events that we hold may keep some alive.
  const auto was_built = [](const auto& entry) { return entry.second != nullptr; };
  if (Recorder* running = running_recorder(); running && std::ranges::any_of(previous, was_built))
    quietly([&] { running->give_back_memory(); });
  const cl_int status = build();
  if (state && status == CL_SUCCESS && std::ranges::any_of(previous, was_built))
    state->restart_series();
  if (status != CL_SUCCESS)
    quietly([&] {
      for (const auto& [device, built] : previous) state->set_built(device, built);
    });
  return status;
}

cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, Notify notify, void* data) {
  return record_build(program, count, devices, options, {}, [&] {
    return driver.clBuildProgram(program, count, devices, options, notify, data);
  });
}

cl_int CL_API_CALL compile_program(cl_program program, cl_uint count, const cl_device_id* devices,
                                   const char* options, cl_uint header_count,
                                   const cl_program* headers, const char** header_names,
                                   Notify notify, void* data) {
  EmbeddedHeaders embedded;
  quietly([&] {
    for (cl_uint i = 0; headers && header_names && i < header_count; ++i)
      if (const auto header = programs().find(headers[i]); header && header_names[i])
        embedded.emplace_back(header_names[i], header->source());
  });
  return record_build(program, count, devices, options, embedded, [&] {
    return driver.clCompileProgram(program, count, devices, options, header_count, headers,
                                   header_names, notify, data);
  });
}

Built link_for(cl_device_id device, std::span<const cl_program> inputs, const char* options) {
  Program linked{.linked = true, .link_options = options ? options : ""};
  std::vector<Built> parts;
  for (cl_program input : inputs) {
    const auto state = programs().find(input);
    if (!parts.emplace_back(state ? state->built_for(device) : nullptr)) return nullptr;
  }
  std::ranges::stable_partition(parts, [](const Built& part) { return !part->constants.empty(); });
  for (const Built& part : parts) {
    if (part->spirv.empty() != parts[0]->spirv.empty() ||
        (!part->constants.empty() && !linked.constants.empty()))
      return nullptr;
    linked.units.insert(linked.units.end(), part->units.begin(), part->units.end());
    linked.spirv += part->spirv;
    if (!part->constants.empty()) linked.constants = part->constants;
  }
  return seal(std::move(linked));
}

// A link's callback can get the new program before clLinkProgram returns it.
struct PendingLink {
  std::shared_ptr<ProgramState> state = std::make_shared<ProgramState>();
  Notify notify = nullptr;
  void* data = nullptr;
  std::once_flag tracked;

  void track(cl_program program) {
    if (program) std::call_once(tracked, [&] { quietly([&] { programs().add(program, state); }); });
  }
};

void CL_CALLBACK link_done(cl_program program, void* raw) {
  const std::unique_ptr<std::shared_ptr<PendingLink>> link(
      static_cast<std::shared_ptr<PendingLink>*>(raw));
  (*link)->track(program);
  (*link)->notify(program, (*link)->data);
}

cl_program CL_API_CALL link_program(cl_context context, cl_uint count, const cl_device_id* devices,
                                    const char* options, cl_uint input_count,
                                    const cl_program* inputs, Notify notify, void* data,
                                    cl_int* status) {
  std::shared_ptr<PendingLink> link;
  quietly([&] {
    link = std::make_shared<PendingLink>();
    for (cl_device_id device :
         query_list<cl_device_id>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES))
      if (inputs) link->state->set_built(device, link_for(device, {inputs, input_count}, options));
    if (!notify) return;
    link->notify = notify;
    link->data = data;
    data = new std::shared_ptr<PendingLink>(link);
    notify = link_done;
  });
  cl_program program = driver.clLinkProgram(context, count, devices, options, input_count, inputs,
                                            notify, data, status);
  if (link) link->track(program);
  return program;
}

// An application that fetches a binary is about to cache it.
void program_queried(cl_int status, cl_program program, cl_program_info name, size_t capacity,
                     void* value, size_t* /*size*/) {
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value) return;
  quietly([&] {
    const auto state = programs().find(program);
    if (!state) return;
    const auto devices =
        query_list<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    const auto sizes =
        query_list<size_t>(driver.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const auto* binaries = static_cast<const char* const*>(value);
    for (size_t i = 0; i < std::min({devices.size(), sizes.size(), capacity / sizeof(char*)}); ++i)
      if (const Built built = state->built_for(devices[i]); built && binaries[i] && sizes[i] > 0)
        remember_source({binaries[i], sizes[i]}, *built,
                        layer_settings().settings.source_store_limit);
  });
}

}  // namespace

void* hook_spirv_extension(void* function) {
  return wrap<decltype(driver.clCreateProgramWithIL), kCreateFromSpirv>(function);
}

void hook_programs(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  observe<&Table::clCreateProgramWithSource, source_given>(table);
  observe<&Table::clCreateProgramWithIL, spirv_given>(table);
  observe<&Table::clCreateProgramWithBuiltInKernels, kBuiltInGiven>(table);
  observe<&Table::clSetProgramSpecializationConstant, constant_given>(table);
  observe<&Table::clGetProgramInfo, program_queried>(table);
  count_references<&Table::clRetainProgram, &Table::clReleaseProgram, programs>(table);
  table.clCreateProgramWithBinary = create_from_binary;
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
}

}  // namespace clshadow
