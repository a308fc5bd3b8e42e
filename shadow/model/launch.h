#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shadow/model/blob.h"
#include "shadow/model/call.h"

namespace clshadow {

using Triple = std::array<uint64_t, 3>;

inline uint64_t volume(const Triple& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

struct Device {
  std::string name;
  std::string platform;
  std::string driver_version;
  std::string version;
  // The ICD library that provides the device, as dlopen takes it.
  std::string library;
  // Extensions and OpenCL C 3.0 features, separated by spaces.
  std::string extensions;
  uint64_t local_memory_limit = 0;
  uint64_t max_group_size = 0;
  uint32_t address_bits = 64;
  bool is_cpu = false;
  bool keeps_denormals = false;
  bool has_images = false;

  [[nodiscard]] bool has(std::string_view extension) const;
  [[nodiscard]] bool is_pocl() const { return platform == "Portable Computing Language"; }
  [[nodiscard]] bool same_driver_as(const Device& other) const;
  // "name (platform version)".
  [[nodiscard]] std::string label() const;
};

struct Header {
  // With forward slashes. Those that the application passed as programs are in kEmbeddedFolder.
  std::string path;
  std::string text;
};

// One compilation.
struct Unit {
  std::string source;
  std::string options;
  // The application's working folder, and the files that the source may include. The checker
  // splices those that it does into the source, and empties these two.
  std::string folder;
  std::vector<Header> headers;
};

inline constexpr std::string_view kEmbeddedFolder = "/clshadow-embedded";

// What #line directives call the application's own source string.
inline constexpr std::string_view kMainFile = "input.cl";

// Where instrumented kernels find their control block. A CPU driver runs kernels in the executor's
// own address space, so a fixed address reaches every helper function without a new parameter.
inline constexpr uintptr_t kControlAddress = 0x50000000;

struct SpecializationConstant {
  uint32_t id = 0;
  std::string value;
};

struct Program {
  // One unit, unless the application linked several. A SPIR-V program has one, with no source.
  std::vector<Unit> units;
  bool linked = false;
  std::string link_options;
  std::string spirv;
  std::vector<SpecializationConstant> constants;
  // Identifies all of the above. Set by `seal`.
  std::string digest;
};

enum class LocalSize : uint8_t { given, probed, unknown };

struct Range {
  uint32_t dimensions = 1;
  Triple global{1, 1, 1};
  Triple local{1, 1, 1};
  Triple offset{0, 0, 0};
  LocalSize local_size = LocalSize::given;

  [[nodiscard]] Triple groups() const;
  bool operator==(const Range&) const = default;
};

// The numbers are OpenCL's own. Pixels are stored without gaps.
struct ImageShape {
  uint32_t type = 0;
  uint32_t channel_order = 0;
  uint32_t channel_type = 0;
  uint32_t pixel_bytes = 0;
  // Width, then height or layers, then depth or layers: the region of the whole image.
  Triple extent{1, 1, 1};
};

struct Allocation {
  Blob before;
  std::optional<ImageShape> image;
  // Where the application's kernels see it, if pointers to it can be stored; otherwise 0. Such an
  // allocation need not be an argument's.
  uint64_t address = 0;
  // Set if it holds the program-scope variable of this name.
  std::string variable;
  // The application has told the driver that the kernel may reach it.
  bool is_declared = false;
};

struct Sampler {
  bool normalized = false;
  uint32_t addressing = 0;
  uint32_t filter = 0;
};

struct Argument {
  // `local` is any size given with a null pointer: __local memory, or a null buffer.
  enum class Kind : uint8_t { value, local, memory, sampler };

  Kind kind = Kind::value;
  std::string value;
  // A `memory` argument is a view of an allocation, which keeps aliasing and sub-buffers.
  uint32_t allocation = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  Sampler sampler;
};

// Everything needed to run one launch again.
struct Launch {
  // Counts the launches of one process from 0.
  uint64_t number = 0;
  std::string kernel;
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Device> primary;
  Range range;
  std::vector<Argument> arguments;
  std::vector<Allocation> allocations;
  // CL_KERNEL_LOCAL_MEM_SIZE on the primary.
  uint64_t local_bytes = 0;
  // On the primary; 0 if it is not known.
  uint32_t sub_group_width = 0;
  // A stored pointer could lead to memory that is not among the allocations.
  bool lacks_memory = false;
  // Launches that share program-scope variables have the same series, which is 0 if their order is
  // not known. Their turns count from 0.
  uint64_t series = 0;
  uint64_t turn = 0;

  [[nodiscard]] bool has_addresses() const;
  [[nodiscard]] bool has_variables() const;
  [[nodiscard]] bool is_argument(size_t allocation) const;
  // An argument or, for the numbers after theirs, one of the allocations whole.
  [[nodiscard]] Argument operand(size_t index) const;
  [[nodiscard]] uint64_t bytes() const;
  [[nodiscard]] Launch detached() const;
};

// What a device made of a launch.
struct Outcome {
  enum class Status : uint8_t {
    completed,
    unavailable,  // the driver could not be started
    build_failed,
    unsupported,  // the device refused an argument or the range
    failed,
    crashed,
    timed_out,
    lost,  // the application ended first
  };

  Status status = Status::lost;
  std::string detail;
  // One for each allocation, when completed.
  std::vector<Blob> after;
  uint64_t local_bytes = 0;
  // Another command, or the host, may have written to this memory while the launch ran.
  bool contended = false;
  // The same device gave this answer again in a process of its own.
  bool repeated = false;

  [[nodiscard]] bool completed() const { return status == Status::completed; }
  [[nodiscard]] Outcome detached() const;
};

// "crashed: Segmentation fault".
std::string describe(const Outcome& outcome);

struct Process {
  uint32_t pid = 0;
  std::string name;
  std::string host;
};

// A launch and what the application's device made of it.
struct Capture {
  Process process;
  Launch launch;
  Outcome outcome;
  // The call that made a live launch. A capture file does not keep it.
  SharedCall call;
};

// Why a launch cannot have come from a driver, or nothing if it can.
std::optional<std::string> inconsistency(const Capture& capture);

}  // namespace clshadow
