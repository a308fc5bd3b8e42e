#include "shadow/model/skip.h"

#include <array>

namespace clshadow {
namespace {

constexpr std::array<SkipText, kSkipReasons> kTexts{{
    {"no-source",
     "the program came from a binary that clshadow has not seen built; set "
     "CLSHADOW_UNKNOWN_BINARIES=rebuild, or clear the application's kernel cache once"},
    {"not-sampled", "field mode samples; raise `budget`, or use full mode"},
    {"not-selected", "the `kernels`, `launches` or `capture_last` setting left these out"},
    {"captured", "saved, not replayed; check them with `clshadow replay`"},
    {"capture-failed", "not saved; set `out` to a writable folder, or raise `capture_limit`"},
    {"bad-setting", "mend the setting named above"},
    {"bad-capture",
     "a capture could not be read, or run on the chosen device; see the message above"},
    {"no-shadow", "install pocl-opencl-icd, or point `shadow` at a CPU driver"},
    {"shadow-build-failed",
     "no CPU driver could build the kernel; if the error names an extension, install one that has "
     "it"},
    {"shadow-feature",
     "no CPU driver has the image format, the SPIR-V or the program-scope variables that the "
     "launch needs; "
     "install another, such as Intel's CPU runtime"},
    {"shadow-crashed",
     "the shadow crashed and no fault showed in the kernel; try another `shadow`"},
    {"shadow-timeout", "not even a part of the launch could be compared in time; raise `timeout`"},
    {"group-size", "no CPU driver takes this work-group size; launch smaller, uniform groups"},
    {"address-bits",
     "size_t and pointers have another width on the shadow, and the kernel could tell; keep "
     "indexes in int or uint, and use no 64-bit integers or sizeof"},
    {"byte-order",
     "the device's byte order is not the shadow's; check on a machine that shares it"},
    {"embedded-profile",
     "the device's floats do not round to nearest or lack infinities, which no shadow imitates; "
     "only kernels without float arithmetic are checked"},
    {"half-support",
     "the device's half does not round to nearest or lacks infinities, which no shadow imitates; "
     "compute in float, with vload_half and vstore_half"},
    {"command-buffer",
     "in field mode, or where it is mutable, is for several queues or uses pointers, a command "
     "buffer is not recorded; enqueue the kernels directly"},
    {"usm",
     "a pointer argument is into no allocation of unified shared memory; allocate it through "
     "OpenCL"},
    {"pipe", "a pipe's contents cannot be recorded; pass buffers"},
    {"device-enqueue", "kernels that enqueue kernels cannot be replayed; enqueue from the host"},
    {"inline-assembly", "guard the assembly with a vendor macro and give an OpenCL C alternative"},
    {"program-variables",
     "the values of the program's variables are not known; check every launch of the program from "
     "one in-order queue, or keep that state in a buffer"},
    {"svm-pointers",
     "the kernel is given pointers to memory that was not recorded; allocate it through OpenCL, "
     "and name it with clSetKernelExecInfo or raise `memory_limit`"},
    {"svm-atomics",
     "the host can change this memory while the kernel runs; allocate it without atomics"},
    {"unknown-memory",
     "an argument was made by an extension, or released before the launch; pass a plain buffer"},
    {"aliased-image", "an image shares memory with another argument; bind only one of the two"},
    {"native-kernel", "a host function or built-in kernel has no OpenCL C to replay"},
    {"no-output",
     "the kernel leaves nothing to compare; deep mode compares its __local memory, and printf "
     "output is compared where the application's device can run the launch again"},
    {"memory-limit", "waiting for room could have blocked the application; raise `memory_limit`"},
    {"snapshot-failed",
     "the device or the host had no room for a copy of the launch's memory; on a GPU, raising "
     "`device_budget` may help"},
    {"cancelled", "the launch never ran, because an event that it waited for failed"},
    {"primary-failed",
     "the launch failed on the application's device, and no fault showed in the kernel"},
    {"unfinished",
     "the application ended before the launch was checked; if it exits by itself, call clFinish "
     "first"},
    {"checker-lost", "the checker could not be started or was killed; run `clshadow doctor`"},
    {"internal-error", "clshadow itself failed; please report the message above"},
}};

}  // namespace

const SkipText& skip_text(Skip reason) { return kTexts.at(static_cast<size_t>(reason)); }

std::string_view skip_remedy(std::string_view name) {
  for (const SkipText& text : kTexts)
    if (text.name == name) return text.remedy;
  return {};
}

}  // namespace clshadow
