#include "shadow/execute/executor/binding.h"

#include <algorithm>

#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr auto kRefused = Outcome::Status::unsupported;

bool has_svm(cl_device_id device) {
  return driver.clSVMAlloc && query<cl_device_svm_capabilities>(driver.clGetDeviceInfo, device,
                                                                CL_DEVICE_SVM_CAPABILITIES) != 0;
}

}  // namespace

Binding::Binding(const Session& session, const Job& job, const Workspace& workspace)
    : session_(session),
      launch_(job.launch),
      workspace_(workspace),
      in_place_(session.uses_host_memory) {
  place_allocations();
  for (size_t i = 0; i < launch_.allocations.size(); ++i) {
    const auto& image = launch_.allocations[i].image;
    const std::span<char> memory = workspace.memory(i);
    MemoryHandle& allocation = allocations_.emplace_back();
    if (!image) recorded_.move_pointers(memory, starts_);
    if (image)
      allocation = create_image(*image, memory);
    else if (const auto svm = svm_.find(i); svm != svm_.end())
      require(driver.clEnqueueSVMMemcpy(session_.queue.get(), CL_TRUE, svm->second.get(),
                                        memory.data(), memory.size(), 0, nullptr, nullptr),
              kRefused, "shared virtual memory");
    else if (in_place_ || starts_[i] == 0)
      allocation = create_buffer(memory);
  }
}

void Binding::place_allocations() {
  starts_.resize(launch_.allocations.size());
  bool is_moved = false;
  for (uint32_t i = 0; i < starts_.size(); ++i) {
    const Allocation& allocation = launch_.allocations[i];
    if (allocation.address == 0 && (allocation.image || !needs_svm(i))) continue;
    const char* start = workspace_.memory(i).data();
    if (!in_place_ && !session_.takes_host_pointers)
      start = svm_.emplace(i, create_svm(allocation.before.size())).first->second.get();
    starts_[i] = reinterpret_cast<uintptr_t>(start);
    if (allocation.address == 0) continue;
    moved_.add(i, starts_[i], allocation.before.size());
    is_moved |= starts_[i] != allocation.address;
  }
  if (is_moved)
    recorded_ = AddressMap(launch_);
  else
    moved_ = {};
}

// A sub-buffer must be aligned, and a pointer into SVM need not be.
bool Binding::needs_svm(size_t allocation) const {
  const auto get = driver.clGetDeviceInfo;
  const auto is_unaligned = [&](const Argument& argument) {
    return argument.kind == Argument::Kind::memory && argument.allocation == allocation &&
           argument.offset > 0 &&
           argument.offset * 8 %
                   std::max(query<cl_uint>(get, session_.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN),
                            8U) !=
               0;
  };
  return !in_place_ && std::ranges::any_of(launch_.arguments, is_unaligned) &&
         has_svm(session_.device);
}

Binding::SvmHandle Binding::create_svm(size_t size) const {
  cl_context context = session_.context.get();
  void* memory =
      has_svm(session_.device) ? driver.clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0) : nullptr;
  if (!memory) throw JobFailure(kRefused, "it has no shared virtual memory for stored pointers");
  return {static_cast<char*>(memory), {context}};
}

MemoryHandle Binding::create_buffer(std::span<char> memory) const {
  cl_int status = CL_SUCCESS;
  MemoryHandle buffer(driver.clCreateBuffer(
      session_.context.get(),
      CL_MEM_READ_WRITE | (in_place_ ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR), memory.size(),
      memory.data(), &status));
  require(status, kRefused, "clCreateBuffer");
  return buffer;
}

MemoryHandle Binding::create_image(const ImageShape& shape, std::span<char> memory) {
  const cl_image_format format{shape.channel_order, shape.channel_type};
  cl_image_desc description{};
  description.image_type = shape.type;
  description.image_width = shape.extent[0];
  cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  void* pixels = memory.data();
  switch (shape.type) {
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      description.buffer = views_.emplace_back(create_buffer(memory)).get();
      flags = CL_MEM_READ_WRITE;
      pixels = nullptr;
      break;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: description.image_array_size = shape.extent[1]; break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      description.image_height = shape.extent[1];
      description.image_array_size = shape.extent[2];
      break;
    case CL_MEM_OBJECT_IMAGE3D: description.image_depth = shape.extent[2]; [[fallthrough]];
    case CL_MEM_OBJECT_IMAGE2D: description.image_height = shape.extent[1]; break;
    default: break;
  }
  cl_int status = CL_SUCCESS;
  MemoryHandle image(
      driver.clCreateImage(session_.context.get(), flags, &format, &description, pixels, &status));
  if (status != CL_SUCCESS)
    require(status, kRefused,
            cat("an image of type ", shape.type, ", channel order ", shape.channel_order,
                " and channel type ", shape.channel_type));
  return image;
}

cl_mem Binding::view_of(const Argument& argument) {
  const std::span<char> whole = workspace_.memory(argument.allocation);
  cl_mem allocation = allocations_[argument.allocation].get();
  if (argument.size == whole.size()) return allocation;
  if (in_place_)
    return views_
        .emplace_back(
            create_buffer({whole.data() + argument.offset, std::max<size_t>(argument.size, 1)}))
        .get();
  const cl_buffer_region region{argument.offset, argument.size};
  cl_int status = CL_SUCCESS;
  views_.emplace_back(driver.clCreateSubBuffer(allocation, CL_MEM_READ_WRITE,
                                               CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  require(status, kRefused, "clCreateSubBuffer");
  return views_.back().get();
}

cl_int Binding::set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
  if (argument.kind == Argument::Kind::value) {
    std::string value = argument.value;
    recorded_.move_pointers(value, starts_);
    return driver.clSetKernelArg(kernel, index, value.size(), value.data());
  }
  if (argument.kind == Argument::Kind::local)
    return driver.clSetKernelArg(kernel, index, argument.size, nullptr);
  if (argument.kind == Argument::Kind::memory) {
    if (const uint64_t start = starts_[argument.allocation]; start != 0 && !in_place_)
      return driver.clSetKernelArgSVMPointer(
          kernel, index,
          reinterpret_cast<char*>(start + argument.offset));  // NOLINT(performance-no-int-to-ptr)
    cl_mem view = view_of(argument);
    return driver.clSetKernelArg(kernel, index, sizeof(cl_mem), &view);
  }
  cl_int status = CL_SUCCESS;
  const Sampler& wanted = argument.sampler;
  cl_sampler sampler = driver.clCreateSampler(session_.context.get(), wanted.normalized ? 1 : 0,
                                              wanted.addressing, wanted.filter, &status);
  samplers_.emplace_back(sampler);
  return sampler ? driver.clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler) : status;
}

void Binding::set_arguments(cl_kernel kernel) {
  // A kernel keeps the last job's arguments, so a missing one would go unnoticed.
  if (query<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) !=
      launch_.arguments.size())
    throw JobFailure(kRefused, "the kernel has another number of parameters here");
  for (cl_uint i = 0; i < launch_.arguments.size(); ++i)
    if (const cl_int status = set_argument(kernel, i, launch_.arguments[i]))
      require(status, kRefused, cat("argument ", i));
  std::vector<void*> reachable;
  for (const auto& [allocation, svm] : svm_)
    if (launch_.allocations[allocation].address != 0) reachable.push_back(svm.get());
  if (!reachable.empty())
    require(driver.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                       reachable.size() * sizeof(void*), reachable.data()),
            kRefused, "clSetKernelExecInfo");
}

void Binding::read_back() const {
  cl_command_queue queue = session_.queue.get();
  std::vector<uint64_t> addresses;
  for (const Allocation& allocation : launch_.allocations) addresses.push_back(allocation.address);
  for (size_t i = 0; i < allocations_.size(); ++i) {
    const std::span<char> memory = workspace_.memory(i);
    cl_int status = CL_SUCCESS;
    if (const auto& image = launch_.allocations[i].image) {
      const Triple origin{};
      status =
          driver.clEnqueueReadImage(queue, allocations_[i].get(), CL_TRUE, origin.data(),
                                    image->extent.data(), 0, 0, memory.data(), 0, nullptr, nullptr);
    } else if (const auto svm = svm_.find(i); svm != svm_.end()) {
      status = driver.clEnqueueSVMMemcpy(queue, CL_TRUE, memory.data(), svm->second.get(),
                                         memory.size(), 0, nullptr, nullptr);
    } else if (!in_place_ && allocations_[i]) {
      status = driver.clEnqueueReadBuffer(queue, allocations_[i].get(), CL_TRUE, 0, memory.size(),
                                          memory.data(), 0, nullptr, nullptr);
    }
    require(status, Outcome::Status::failed, "reading the result");
    if (!launch_.allocations[i].image) moved_.move_pointers(memory, addresses);
  }
}

}  // namespace clshadow
