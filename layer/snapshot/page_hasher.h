#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layer/snapshot/device_reader.h"
#include "shadow/model/pages.h"

namespace clshadow {

namespace device_source {
extern const std::string_view page_hashes;
}  // namespace device_source

// Hashes memory on the device that holds it. That is the driver under suspicion, so the kernel
// must first give the host's answers for memory that the host knows. For one thread at a time.
class PageHasher {
 public:
  explicit PageHasher(DeviceReader& reader);

  // Why it cannot be used; empty while it can.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  void distrust(std::string why) { problem_ = std::move(why); }
  // Empty on failure.
  std::vector<PageHash> hash(const DeviceBytes& bytes);

 private:
  bool build();
  bool passes_test();

  DeviceReader& reader_;
  ProgramHandle program_;
  KernelHandle kernel_;
  size_t group_size_ = 0;
  MemoryHandle table_;
  size_t table_bytes_ = 0;
  std::string problem_;
};

}  // namespace clshadow
