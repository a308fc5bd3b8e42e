#include "shadow/execute/executor/kernel_cache.h"

#include "shadow/model/spirv_modules.h"
#include "shadow/model/text.h"
#include "shadow/opencl/describe.h"

namespace clshadow {

void KernelCache::require_built(cl_int status, const ProgramHandle& program) const {
  if (status == CL_SUCCESS) return;
  const std::string log = program ? query_text(driver.clGetProgramBuildInfo, program.get(),
                                               session_.device, CL_PROGRAM_BUILD_LOG)
                                  : "";
  std::string detail = cat(status_name(status), ' ', trim(log).substr(0, 300));
  for (const std::string_view line : split(log, '\n'))
    if (contains(lower_case(line), "error"))
      throw JobFailure(Outcome::Status::build_failed, std::string(line.substr(0, 300)));
  throw JobFailure(Outcome::Status::build_failed, detail);
}

ProgramHandle KernelCache::create(const Program& program, size_t place) const {
  const Unit& unit = program.units.at(place);
  cl_context context = session_.context.get();
  cl_int status = CL_SUCCESS;
  if (program.spirv.empty()) {
    // PoCL 5 has this function for generic pointers only, and aborts on OpenCL C 1.2 that calls it.
    // Its copies are done at once, so a barrier is all that the wait is.
    const bool needs_wait = session_.uses_host_memory && mentions(unit.source, "wait_group_events");
    const std::string source =
        cat(needs_wait ? "#undef wait_group_events\n#define wait_group_events(count, events) "
                         "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
                       : "",
            unit.source);
    const char* text = source.c_str();
    ProgramHandle created(driver.clCreateProgramWithSource(context, 1, &text, nullptr, &status));
    require_built(status, created);
    return created;
  }
  if (!driver.clCreateProgramWithIL ||
      query_text(driver.clGetDeviceInfo, session_.device, CL_DEVICE_IL_VERSION).empty())
    throw JobFailure(Outcome::Status::unsupported, "it does not take SPIR-V");
  const std::string_view module = spirv_modules(program.spirv).at(place);
  ProgramHandle created(
      driver.clCreateProgramWithIL(context, module.data(), module.size(), &status));
  require_built(status, created);
  if (place > 0) return created;
  for (const SpecializationConstant& constant : program.constants)
    require_built(driver.clSetProgramSpecializationConstant(
                      created.get(), constant.id, constant.value.size(), constant.value.data()),
                  created);
  return created;
}

ProgramHandle KernelCache::build(const Program& program) const {
  if (!program.linked) {
    const Unit& unit = program.units.at(0);
    ProgramHandle whole = create(program, 0);
    require_built(driver.clBuildProgram(whole.get(), 1, &session_.device, unit.options.c_str(),
                                        nullptr, nullptr),
                  whole);
    return whole;
  }
  std::vector<ProgramHandle> owners;
  std::vector<cl_program> objects;
  for (const Unit& unit : program.units) {
    objects.push_back(owners.emplace_back(create(program, objects.size())).get());
    require_built(driver.clCompileProgram(objects.back(), 1, &session_.device, unit.options.c_str(),
                                          0, nullptr, nullptr, nullptr, nullptr),
                  owners.back());
  }
  cl_int status = CL_SUCCESS;
  ProgramHandle linked(driver.clLinkProgram(
      session_.context.get(), 1, &session_.device, program.link_options.c_str(),
      static_cast<cl_uint>(objects.size()), objects.data(), nullptr, nullptr, &status));
  require_built(status, linked);
  return linked;
}

cl_kernel KernelCache::kernel(const Program& program, const std::string& name) {
  constexpr size_t kMostPrograms = 512;
  if (!has(program)) {
    if (built_.size() == kMostPrograms) built_.clear();
    Built fresh;
    try {
      fresh.program = build(program);
    } catch (const JobFailure& failure) {
      if (failure.status != Outcome::Status::build_failed) throw;
      fresh.failure = failure.what();
    }
    built_.emplace(program.digest, std::move(fresh));
  }
  Built& built = built_.at(program.digest);
  if (!built.program) throw JobFailure(Outcome::Status::build_failed, built.failure);
  KernelHandle& kernel = built.kernels[name];
  if (!kernel) {
    cl_int status = CL_SUCCESS;
    kernel = KernelHandle(driver.clCreateKernel(built.program.get(), name.c_str(), &status));
    require(status, Outcome::Status::build_failed, "clCreateKernel");
  }
  return kernel.get();
}

}  // namespace clshadow
