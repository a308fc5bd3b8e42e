#include "layer/snapshot/page_hasher.h"

#include <bit>
#include <random>

#include "shadow/model/text.h"
#include "shadow/system/parallel.h"

namespace clshadow {

PageHasher::PageHasher(DeviceReader& reader) : reader_(reader) {
  if (!build())
    problem_ = "could not be built";
  else if (!passes_test())
    problem_ = "failed its test against the host";
}

bool PageHasher::build() {
  constexpr size_t kLargestGroup = 128;
  cl_device_id device = reader_.device();
  group_size_ = std::bit_floor(std::clamp<size_t>(
      query<size_t>(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1,
      kLargestGroup));
  const char* text = device_source::page_hashes.data();
  const size_t length = device_source::page_hashes.size();
  program_ = ProgramHandle(
      driver.clCreateProgramWithSource(reader_.context(), 1, &text, &length, nullptr));
  const std::string options = cat("-w -DPAGE_BYTES=", kPageBytes, " -DGROUP_SIZE=", group_size_);
  if (program_ && driver.clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr,
                                        nullptr) == CL_SUCCESS)
    kernel_ = KernelHandle(driver.clCreateKernel(program_.get(), "clshadow_page_hashes", nullptr));
  return static_cast<bool>(kernel_);
}

// The memory has an offset, random pages, one of zeros, and an end in the middle of a word.
bool PageHasher::passes_test() {
  constexpr size_t kStart = 1024;
  std::string known(kStart + 7 * kPageBytes + 1003, '\0');
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same test each time
  for (char& byte : known) byte = static_cast<char>(random() >> 8);
  std::fill_n(&known[kStart + kPageBytes], kPageBytes, '\0');
  const MemoryHandle buffer(driver.clCreateBuffer(reader_.context(), CL_MEM_COPY_HOST_PTR,
                                                  known.size(), known.data(), nullptr));
  return buffer && hash({buffer.get(), kStart, known.size() - kStart}) ==
                       hashes_of(std::string_view(known).substr(kStart));
}

std::vector<PageHash> PageHasher::hash(const DeviceBytes& bytes) {
  if (!problem_.empty() || bytes.start % sizeof(PageHash) != 0) return {};
  std::vector<PageHash> hashes(page_count(bytes.size));
  const size_t table_bytes = hashes.size() * sizeof(PageHash);
  if (!table_ || table_bytes_ < table_bytes) {
    table_ = MemoryHandle(
        driver.clCreateBuffer(reader_.context(), CL_MEM_READ_WRITE, table_bytes, nullptr, nullptr));
    table_bytes_ = table_bytes;
  }
  cl_uint index = 0;
  const auto set = [&](const auto& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer, and its size is meant
    return driver.clSetKernelArg(kernel_.get(), index++, sizeof value, &value) == CL_SUCCESS;
  };
  const size_t items = hashes.size() * group_size_;
  const bool is_done =
      table_ && set(bytes.buffer) && set(bytes.start) && set(bytes.size) && set(page_hash_bias()) &&
      set(table_.get()) &&
      driver.clEnqueueNDRangeKernel(reader_.queue(), kernel_.get(), 1, nullptr, &items,
                                    &group_size_, 0, nullptr, nullptr) == CL_SUCCESS &&
      reader_.read({table_.get(), 0, table_bytes}, ByteSet({0, table_bytes}),
                   reinterpret_cast<char*>(hashes.data()));
  return is_done ? hashes : std::vector<PageHash>();
}

}  // namespace clshadow
