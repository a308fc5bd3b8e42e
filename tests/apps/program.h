#pragma once

#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// The set-up that the test applications share. They know nothing of clshadow, and leave their
// objects to the end of the process, as many real ones do.

inline void require(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with %d\n", call, status);
  std::_Exit(3);
}

struct Program {
  explicit Program(const char* source, const char* options = "") {
    cl_platform_id platform = nullptr;
    cl_int status = CL_SUCCESS;
    require(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    require(status, "clCreateContext");
    queue = new_queue();
    program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    require(clBuildProgram(program, 1, &device, options, nullptr, nullptr), "clBuildProgram");
  }

  [[nodiscard]] cl_command_queue new_queue(cl_command_queue_properties properties = 0) const {
    cl_int status = CL_SUCCESS;
    cl_command_queue created = clCreateCommandQueue(context, device, properties, &status);
    require(status, "clCreateCommandQueue");
    return created;
  }

  template <class T>
  [[nodiscard]] cl_mem buffer(std::vector<T> values) const {
    cl_int status = CL_SUCCESS;
    cl_mem created = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T),
                                    values.data(), &status);
    require(status, "clCreateBuffer");
    return created;
  }

  [[nodiscard]] cl_mem zeros(size_t bytes) const {
    cl_int status = CL_SUCCESS;
    cl_mem created = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    require(status, "clCreateBuffer");
    const cl_uint zero = 0;
    require(clEnqueueFillBuffer(queue, created, &zero, bytes % sizeof zero == 0 ? sizeof zero : 1,
                                0, bytes, 0, nullptr, nullptr),
            "clEnqueueFillBuffer");
    return created;
  }

  template <class... Arguments>
  cl_kernel kernel(const char* name, Arguments... arguments) const {
    cl_int status = CL_SUCCESS;
    cl_kernel created = clCreateKernel(program, name, &status);
    require(status, "clCreateKernel");
    set_arguments(created, arguments...);
    return created;
  }

  template <class... Arguments>
  static void set_arguments([[maybe_unused]] cl_kernel kernel, Arguments... arguments) {
    [[maybe_unused]] cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle's size is meant
    (require(clSetKernelArg(kernel, index++, sizeof arguments, &arguments), "clSetKernelArg"), ...);
  }

  void launch(cl_kernel kernel, size_t size, cl_command_queue on = nullptr) const {
    require(clEnqueueNDRangeKernel(on ? on : queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr,
                                   nullptr),
            "clEnqueueNDRangeKernel");
  }

  // A digest of the buffer's first `count` words.
  [[nodiscard]] unsigned digest(cl_mem memory, size_t count) const {
    std::vector<unsigned> words(count);
    require(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, count * sizeof(unsigned), words.data(),
                                0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    unsigned hash = 0;
    for (const unsigned word : words) hash = hash * 31 + word;
    return hash;
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_program program = nullptr;
};
