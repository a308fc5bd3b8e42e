#pragma once

#include <CL/cl_ext.h>

#include <map>
#include <numeric>

#include "tests/apps/extensions.h"

inline constexpr size_t kCount = 64;

// A program whose memory is all of one kind: svm, fine, device, host, shared or address.
class Scene : public Program {
 public:
  Scene(std::string kind, const char* source)
      : Program(source, "-cl-std=CL3.0"), kind_(std::move(kind)) {}

  char* allocate(size_t bytes) {
    void* start = nullptr;
    if (is_svm())
      start = clSVMAlloc(context, kind_ == "fine" ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, bytes, 0);
    else if (kind_ == "host")
      start = find_extension<clHostMemAllocINTEL_fn>("clHostMemAllocINTEL")(context, nullptr, bytes,
                                                                            0, nullptr);
    else if (kind_ == "address")
      start = allocate_buffer(bytes);
    else
      start = find_extension<clDeviceMemAllocINTEL_fn>(kind_ == "device" ? "clDeviceMemAllocINTEL"
                                                                         : "clSharedMemAllocINTEL")(
          context, device, nullptr, bytes, 0, nullptr);
    require(start ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "allocating");
    return static_cast<char*>(start);
  }

  template <class T>
  char* holding(const std::vector<T>& values) {
    char* start = allocate(values.size() * sizeof(T));
    require(
        kind_ == "address"
            ? clEnqueueWriteBuffer(queue, buffers_[start], CL_TRUE, 0, values.size() * sizeof(T),
                                   values.data(), 0, nullptr, nullptr)
            : copy(queue, CL_TRUE, start, values.data(), values.size() * sizeof(T)),
        "uploading");
    return start;
  }

  template <class T>
  char* counting() {
    std::vector<T> values(kCount);
    std::iota(values.begin(), values.end(), 0);
    return holding(values);
  }

  cl_int copy(cl_command_queue on, cl_bool blocks, void* to, const void* from, size_t bytes) {
    return (is_svm() ? clEnqueueSVMMemcpy
                     : find_extension<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL"))(
        on, blocks, to, from, bytes, 0, nullptr, nullptr);
  }

  void free(char* start) {
    if (is_svm())
      clSVMFree(context, start);
    else if (kind_ == "address")
      clReleaseMemObject(buffers_[start]);
    else
      find_extension<clMemFreeINTEL_fn>("clMemFreeINTEL")(context, start);
  }

  // A kernel with these pointers as its first arguments, which may also reach the others.
  cl_kernel given(const char* name, const std::vector<char*>& pointers,
                  std::vector<char*> others = {}) {
    using Set = cl_int (*)(cl_kernel, cl_uint, const void*);
    const Set set = is_svm()
                        ? clSetKernelArgSVMPointer
                        : find_extension<Set>(kind_ == "address" ? "clSetKernelArgDevicePointerEXT"
                                                                 : "clSetKernelArgMemPointerINTEL");
    cl_kernel made = kernel(name);
    for (cl_uint i = 0; i < pointers.size(); ++i)
      require(set(made, i, pointers[i]), "setting a pointer");
    if (others.empty()) return made;
    constexpr cl_uint kDevicePointers = 0x5002;
    const cl_bool yes = CL_TRUE;
    if (!is_svm() && kind_ != "address")
      require(
          clSetKernelExecInfo(made,
                              kind_ == "device" ? CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
                              : kind_ == "host" ? CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
                                                : CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                              sizeof yes, &yes),
          "clSetKernelExecInfo");
    if (kind_ != "device")
      require(clSetKernelExecInfo(made,
                                  is_svm()             ? CL_KERNEL_EXEC_INFO_SVM_PTRS
                                  : kind_ == "address" ? kDevicePointers
                                                       : CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
                                  others.size() * sizeof(char*), others.data()),
              "clSetKernelExecInfo");
    return made;
  }

  void show(char* start, cl_command_queue on = nullptr) {
    if (kind_ == "address") {
      std::printf("%u\n", digest(buffers_[start], kCount));
      return;
    }
    std::vector<unsigned> words(kCount);
    require(copy(on ? on : queue, CL_TRUE, words.data(), start, kCount * sizeof(unsigned)),
            "downloading");
    std::printf("%u\n", std::accumulate(words.begin(), words.end(), 0U));
  }

 private:
  [[nodiscard]] bool is_svm() const { return kind_ == "svm" || kind_ == "fine"; }

  char* allocate_buffer(size_t bytes) {
    constexpr cl_uint kDeviceAddress = 0x5001;
    const std::vector<cl_mem_properties> private_address{0x5000, CL_TRUE, 0};
    cl_mem made =
        clCreateBufferWithProperties(context, private_address.data(), 0, bytes, nullptr, nullptr);
    char* start = nullptr;
    clGetMemObjectInfo(made, kDeviceAddress, sizeof start, static_cast<void*>(&start), nullptr);
    buffers_[start] = made;
    return start;
  }

  std::string kind_;
  std::map<char*, cl_mem> buffers_;
};
